//! Sensors, queries and events tell the truth, and change nothing.

use tickd_engine::limits::MAX_EVENTS;
use tickd_proto::column::numbers;
use tickd_proto::v1::sensor_reading::Kind;
use tickd_proto::v1::{
    CastRaysRequest, EventKind, GetContactsRequest, GetDistanceRequest, OverlapRequest, Ray, RayHit,
};
use tickd_proto::v1::{ReadSensorsRequest, Remove, SetBody, shape};

use crate::joints::{WEIGHTLESS, pendulum};
use crate::rig::{Rig, add, assert_all_near, assert_near, place, set, spawn, vec3};

fn read(rig: &Rig, sensor: &str) -> Kind {
    rig.ask(ReadSensorsRequest { sensors: vec![sensor.into()], ..Default::default() }).readings.remove(0).kind.unwrap()
}

fn ranges(rig: &Rig, sensor: &str) -> (Vec<f32>, Vec<u32>) {
    let Kind::Ranges(image) = read(rig, sensor) else { panic!("not a range sensor") };
    (numbers("", &image.distances).unwrap(), numbers("", &image.bodies).unwrap())
}

fn look_down(rig: &Rig, x: f64) -> RayHit {
    let rays = vec![Ray { origin: vec3(x, 0.0, 10.0), direction: vec3(0.0, 0.0, -3.0) }];
    rig.ask(CastRaysRequest { rays, ..Default::default() }).hits.remove(0)
}

#[test]
fn a_contact_sensor_feels_weight_and_friction() {
    let as_link = "joints: [{name: mast, kind: revolute, parent: box, child: flag}]";
    let as_weld = "joints: [{name: mast, kind: fixed, parent: box, child: flag}]";
    for joints in [as_link, as_weld] {
        for order in ["FLOOR, BOX", "BOX, FLOOR"] {
            let bodies = order
                .replace("FLOOR", "{name: floor, shape: plane}")
                .replace("BOX", "{name: box, shape: {box: [1, 1, 0.2]}, mass: 2, position: [0, 0, 0.1]}");
            let mut rig = Rig::new(&format!(
                "gravity: [2, -1, -10]
bodies: [{bodies}, {{name: flag, shape: {{sphere: 0.1}}, position: [0, 0, 0.3]}}]
sensors: [{{name: sole, body: box, contact: {{}}}}]
{joints}"
            ));
            let Kind::Contact(sole) = read(rig.advance(3.0), "sole") else { panic!("not a contact sensor") };
            assert_all_near(sole.force.unwrap().to_array(), [-6.0, 3.0, 30.0], 0.1);
            assert_eq!(sole.contacts.len(), 4);
            assert_all_near(sole.contacts[0].normal.unwrap().to_array(), [0.0, 0.0, 1.0], 1e-5);
            assert_all_near(sole.contacts[0].position.unwrap().to_array().map(f64::abs), [0.5, 0.5, 0.0], 2e-3);
        }
    }
}

#[test]
fn bodies_that_are_only_near_have_no_contact() {
    let mut rig = Rig::new(
        "{gravity: [0, 0, 0], bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 1}, position: [0, 0, 1.005]}]}",
    );
    assert_eq!(rig.ticks(2).ask(GetContactsRequest::default()).contacts, []);
}

#[test]
fn an_imu_feels_gravity_at_rest_nothing_in_free_fall_and_the_pull_of_a_turn() {
    let felt = |scene: &str| {
        let mut rig = Rig::new(&format!(
            "{scene}sensors: [{{name: imu, body: bob, imu: {{}}, rotation: {{rpy_deg: [90, 0, 0]}}}}]"
        ));
        let Kind::Imu(imu) = read(rig.ticks(20), "imu") else { panic!("not an IMU") };
        [imu.acceleration, imu.angular_velocity].map(|it| it.unwrap().to_array())
    };
    assert_all_near(felt(&pendulum(""))[0], [0.0, 9.81, 0.0], 1e-3);
    assert_all_near(felt("bodies: [{name: bob, shape: {sphere: 1}}]\n")[0], [0.0; 3], 1e-3);
    let [acceleration, spin] = felt(&(pendulum("velocity: 2") + WEIGHTLESS));
    assert_all_near(acceleration, [0.0, 4.0, 0.0], 0.02);
    assert_all_near(spin, [0.0, 0.0, -2.0], 1e-4);
}

const ROOM: &str = "bodies:
  - {name: robot, kind: kinematic, shape: {sphere: 0.5}}
  - {name: wall, kind: fixed, shape: {box: [1, 100, 100]}, position: [5.5, 0, 0]}
  - {name: lamp, kind: fixed, shape: {box: [1, 2, 2]}, position: [2.5, 1.01, 1.01]}
  - {name: mist, kind: fixed, shape: {sphere: 1.5}, trigger: true}
sensors:
  - {name: ray, body: robot, ray: {}}
  - {name: short, body: robot, ray: {max_range: 4}}
  - {name: lidar, body: robot, position: [0, 0, 0.1], lidar: {columns: 3, horizontal_fov: 1, min_range: 1}}
  - {name: camera, body: robot, camera: {width: 2, height: 2, vertical_fov: 1}}";

#[test]
fn range_sensors_see_past_their_own_body_and_triggers() {
    let rig = Rig::new(ROOM);
    assert_eq!(ranges(&rig, "ray"), (vec![5.0], vec![2]));
    assert_eq!(ranges(&rig, "short"), (vec![f32::INFINITY], vec![0]));
    let (distances, bodies) = ranges(&rig, "lidar");
    assert_all_near(distances.try_into().unwrap_or([0.0; 3]), [2.0 / 0.5_f64.cos(), 5.0, 5.0 / 0.5_f64.cos()], 1e-5);
    assert_eq!(bodies, [3, 2, 2]);
    let (depths, bodies) = ranges(&rig, "camera");
    assert_all_near(depths.try_into().unwrap_or([0.0; 4]), [2.0, 5.0, 5.0, 5.0], 1e-5);
    assert_eq!(bodies, [3, 2, 2, 2]);
}

#[test]
fn rays_see_a_spawn_a_teleport_a_set_joint_and_a_removal_before_the_next_step() {
    let mut rig = Rig::new(&pendulum(""));
    assert_eq!(
        look_down(rig.ticks(2).apply(spawn("{name: new, shape: {sphere: 1}, position: [5, 0, 0]}")), 5.0).body,
        "new"
    );
    assert_near(
        look_down(rig.apply(SetBody { position: vec3(50.0, 0.0, 2.0), ..set("new") }), 50.0).distance,
        7.0,
        1e-5,
    );
    assert_eq!(look_down(rig.apply(place("hinge", -1.57, 0.0)), 1.0).body, "bob");
    assert_eq!(look_down(rig.apply(Remove { body: Some("new".into()) }), 50.0).distance, f64::INFINITY);
    rig.apply(place("hinge", -1.57, -20.0)).ticks(2);
    let x = rig.body("bob").position[0];
    assert_near(look_down(&rig, x.into()).distance, 9.9 - f64::from(rig.body("bob").position[2]), 1e-4);
}

#[test]
fn overlaps_and_distances_are_measured_between_surfaces_of_any_shape() {
    let rig = Rig::new(
        "bodies:
  - {name: floor, shape: plane, position: [0, 0, -3]}
  - {name: hill, shape: {heightfield: {size: [9, 9], heights: [[-2, -2], [-2, -2]]}}}
  - {name: sheet, kind: fixed, shape: {mesh: {positions: [[-9, -9, 4], [9, -9, 4], [0, 9, 4]], triangles: [[0, 1, 2]], collision: triangles}}}
  - {name: box, shape: {box: [1, 1, 1]}}
  - {name: drum, shape: {cylinder: {radius: 0.5, length: 1}}, position: [0, 3, 0]}
  - {name: ball, shape: {sphere: 0.5}, position: [0.9, 0, 0]}
  - {name: tool, kind: fixed, position: [0, -2, 0]}",
    );
    let distance = |body: &str, other: &str| {
        rig.ask(GetDistanceRequest { body: body.into(), other: other.into(), ..Default::default() })
    };
    let others = ["floor", "hill", "sheet", "drum", "ball", "tool"];
    assert_all_near(others.map(|other| distance("box", other).distance), [2.5, 1.5, 3.5, 2.0, -0.1, 1.5], 1e-3);
    assert_all_near(others.map(|other| distance(other, "box").distance), [2.5, 1.5, 3.5, 2.0, -0.1, 1.5], 1e-3);
    assert_all_near(distance("box", "tool").point.unwrap().to_array(), [0.0, -0.5, 0.0], 1e-5);

    let probe = OverlapRequest {
        shape: Some(shape::Kind::Sphere(1.0).into()),
        position: vec3(0.0, 0.0, -1.3),
        ..Default::default()
    };
    assert_eq!(rig.ask(probe).bodies, ["hill", "box"]);
}

#[test]
fn a_plane_measures_shapes_of_many_parts_to_their_lowest_point() {
    let spikes =
        "positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, -1], [3, 0, 0], [4, 0, 0], [3, 1, 0], [3, 0, -2]],
        triangles: [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2], [4, 5, 6], [4, 7, 5], [4, 6, 7], [5, 7, 6]]";
    let rig = Rig::new(&format!(
        "bodies:
  - {{name: floor, shape: plane, position: [0, 0, 1]}}
  - {{name: hill, shape: {{heightfield: {{size: [2, 2], heights: [[1, 2], [3, 4]]}}}}, position: [0, 9, 2]}}
  - {{name: skin, kind: fixed, shape: {{mesh: {{{spikes}, collision: triangles}}}}, position: [0, 0, 6]}}
  - {{name: bits, kind: fixed, shape: {{mesh: {{{spikes}, collision: decomposition}}}}, position: [0, 0, 2.5]}}"
    ));
    let distance = |body: &str, other: &str| {
        rig.ask(GetDistanceRequest { body: body.into(), other: other.into(), ..Default::default() })
    };
    let others = ["hill", "skin", "bits"];
    assert_all_near(others.map(|other| distance("floor", other).distance), [2.0, 3.0, -0.5], 0.01);
    assert_all_near(others.map(|other| distance(other, "floor").distance), [2.0, 3.0, -0.5], 0.01);
    assert_all_near(distance("skin", "floor").point.unwrap().to_array(), [3.0, 0.0, 4.0], 1e-5);

    let shape = Some(shape::Kind::Plane(Default::default()).into());
    let below = rig.ask(OverlapRequest { shape, position: vec3(0.0, 0.0, 3.5), ..Default::default() }).bodies;
    assert_eq!(["hill", "skin", "bits"].map(|it| below.contains(&it.into())), [true, false, true]);
}

const DROP: &str = "bodies:
  - {name: floor, shape: plane}
  - {name: ball, shape: {sphere: 0.1}, position: [0, 0, 2.1]}
  - {name: gate, kind: fixed, trigger: true, shape: {box: [1, 1, 0.2]}, position: [0, 0, 1]}";

#[test]
fn events_come_once_each_and_on_time() {
    let mut rig = Rig::new(DROP);
    let cursor = rig.0.listen();
    let news = rig.advance(4.0).apply(Remove { body: Some("ball".into()) }).ticks(1).0.events_since(cursor);
    let seen: Vec<_> = news.events.iter().map(|it| (it.kind(), it.body.as_str(), it.other.as_str())).collect();
    let expected = [
        (EventKind::TriggerEnter, "gate", "ball"),
        (EventKind::TriggerExit, "gate", "ball"),
        (EventKind::ContactBegin, "floor", "ball"),
        (EventKind::ContactEnd, "floor", "ball"),
    ];
    assert_eq!(seen, expected);
    let falls = [0.9, 1.3, 2.0].map(|height: f64| (2.0 * height / 9.81).sqrt() + 1.0 / 120.0);
    assert_all_near([0, 1, 2].map(|index| news.events[index].time), falls, 1.0 / 120.0);
    assert_eq!((news.events[3].tick, news.missed), (241, 0));
}

#[test]
fn events_that_overflow_the_queue_are_counted() {
    let mut rig = Rig::new(
        "bodies: [{name: floor, shape: plane}, {name: b, shape: {sphere: 0.1}, position: [0, 0, 0.1], repeat: {count: [100, 90, 1], spacing: [1, 1, 1]}}]",
    );
    let cursor = rig.0.listen();
    let news = rig.ticks(1).0.events_since(cursor);
    assert_eq!((news.events.len(), news.missed), (MAX_EVENTS, 9000 - MAX_EVENTS as u64));
}

#[test]
fn no_read_changes_a_run() {
    let run = |is_read: bool| {
        let mut rig = Rig::builtin("rover");
        for tick in 0..90 {
            if tick == 30 {
                rig.apply(spawn("{name: new, shape: {sphere: 0.2}, position: [0, 0, 2]}"));
            }
            if is_read && tick % 10 == 0 {
                rig.0.listen();
                rig.ask(ReadSensorsRequest::default());
                rig.ask(GetContactsRequest::default());
                rig.ask(GetDistanceRequest { body: "chassis".into(), other: "rock.0".into(), ..Default::default() });
                look_down(&rig, 0.0);
            }
            rig.ticks(1);
        }
        rig.hash()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_ray_passes_through_what_a_fixed_constraint_ties_to_its_body() {
    let rig = Rig::new(
        "bodies:
  - {name: cart, kind: kinematic, shape: {sphere: 0.5}}
  - {name: mount}
  - {name: wall, kind: fixed, shape: {sphere: 1}, position: [3, 0, 0]}
joints: [{name: bolt, kind: fixed, parent: cart, child: mount}]
sensors: [{name: ray, body: mount, ray: {}}]",
    );
    assert_eq!(ranges(&rig, "ray"), (vec![2.0], vec![3]));
}

#[test]
fn a_teleport_leaves_no_contacts_behind() {
    let mut rig =
        Rig::new("bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 1}, position: [0, 0, 1]}]");
    let count = |rig: &Rig| rig.ask(GetContactsRequest::default()).contacts.len();
    let to = |z| SetBody { position: vec3(0.0, 0.0, z), ..set("ball") };
    assert_eq!(count(rig.ticks(5)), 1);
    assert_eq!(count(rig.apply(to(5.0))), 0);
    assert_eq!(count(rig.apply(to(1.0)).ticks(5)), 1);
}

#[test]
fn a_body_that_is_welded_to_the_world_stays_in_its_trigger() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies: [{name: zone, kind: fixed, trigger: true, shape: {box: [2, 2, 2]}}, {name: ball, shape: {sphere: 0.1}}]",
    );
    let cursor = rig.0.listen();
    let kinds = |rig: &Rig| rig.0.events_since(cursor).events.iter().map(|it| it.kind()).collect::<Vec<_>>();
    rig.ticks(3).apply(add("joints: [{name: weld, kind: fixed, child: ball}]"));
    assert_eq!(kinds(rig.ticks(3)), [EventKind::TriggerEnter]);
    rig.apply(SetBody { position: vec3(5.0, 0.0, 0.0), ..set("ball") });
    assert_eq!(kinds(rig.ticks(3)), [EventKind::TriggerEnter, EventKind::TriggerExit]);
}
