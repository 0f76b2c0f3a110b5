//! What touches what, with what friction, and what is tied together.

use tickd_proto::v1::{Collider, JointKind, Scene};

use crate::model::{body, close, joint, read, report, xyz};

/// A floor and a free body for each of `geoms`, called `a`, `b` and so on.
fn on_floor(floor: &str, geoms: &[&str], contact: &str) -> String {
    let body =
        |(geom, name)| format!(r#"<body name="{name}"><freejoint/><geom name="{name}" size="1" {geom}/></body>"#);
    let bodies: String = geoms.iter().zip('a'..).map(body).collect();
    format!(r#"<worldbody><geom name="floor" type="plane" {floor}/>{bodies}</worldbody><contact>{contact}</contact>"#)
}

fn colliders<'a>(scene: &'a Scene, names: [&str; 2]) -> [&'a Collider; 2] {
    names.map(|name| &body(scene, name).colliders[0])
}

fn touch(scene: &Scene, names: [&str; 2]) -> bool {
    let [a, b] = colliders(scene, names).map(|collider| collider.mujoco_filter.unwrap());
    a.contype & b.conaffinity != 0 || b.contype & a.conaffinity != 0
}

fn friction(scene: &Scene, names: [&str; 2]) -> f64 {
    let [a, b] = colliders(scene, names);
    let pick = if a.larger_friction_wins || b.larger_friction_wins { f64::max } else { f64::min };
    pick(a.friction(), b.friction())
}

#[test]
fn friction_against_the_floor_is_mujocos() {
    let geoms = [
        (r#"friction="0.2""#, 0.7),
        (r#"friction="2""#, 2.0),
        (r#"friction="0.3" priority="1""#, 0.3),
        (r#"condim="1" priority="1""#, 0.0),
        (r#"condim="1" friction="0.5""#, 0.7),
        (r#"condim="1" friction="0.9""#, 0.9),
    ];
    let scene = read(&on_floor(r#"friction="0.7""#, &geoms.map(|(geom, _)| geom), ""));
    for ((geom, wanted), name) in geoms.into_iter().zip('a'..) {
        assert_eq!(friction(&scene, ["floor", &name.to_string()]), wanted, "{geom}");
    }
}

#[test]
fn only_a_softened_geom_creeps() {
    let scene = read(&on_floor("", &[r#"solimp="0.5 0.5" solref="0.04 1""#], ""));
    close(colliders(&scene, ["floor", "a"]).map(|collider| collider.creep), [0.0, 0.0981]);
}

#[test]
fn a_floor_with_priority_has_its_way() {
    let scene = read(&on_floor(r#"friction="0.1" priority="1""#, &["", ""], ""));
    assert_eq!([friction(&scene, ["floor", "a"]), friction(&scene, ["a", "b"])], [0.1, 1.0]);
}

#[test]
fn geoms_with_condim_1_slide_on_each_other_and_a_miss_is_reported() {
    assert_eq!(friction(&read(&on_floor("", &[r#"condim="1""#; 2], "")), ["a", "b"]), 0.0);
    assert_eq!(
        report(&on_floor("", &[r#"condim="1""#, r#"condim="1" friction="2""#], "")),
        ["the friction between geoms like these differs from MuJoCo's: a and b (2, not 0)"]
    );
}

#[test]
fn a_pair_touches_despite_its_filters_and_with_its_own_friction() {
    let pairs = r#"<pair geom1="floor" geom2="a" friction="0.6 0.6"/><pair geom1="b" geom2="floor"/><pair geom1="b" geom2="c"/>"#;
    let scene = read(&on_floor("", &[r#"contype="0" conaffinity="0""#; 3], pairs));
    let asked = [["floor", "a"], ["floor", "b"], ["b", "c"], ["floor", "c"], ["a", "b"], ["a", "c"]];
    assert_eq!(asked.map(|names| touch(&scene, names)), [true, true, true, false, false, false]);
    assert_eq!([friction(&scene, ["floor", "a"]), friction(&scene, ["floor", "b"])], [0.6, 1.0]);
}

#[test]
fn an_exclusion_may_name_the_world() {
    let scene = read(&on_floor("", &["", ""], r#"<exclude body1="b" body2="a"/><exclude body1="b" body2="world"/>"#));
    assert_eq!(body(&scene, "b").ignore, ["a", "floor"]);
    assert!(scene.models[0].self_collision);
}

#[test]
fn only_a_static_parent_collides_with_its_child() {
    let scene =
        read(r#"<worldbody><body><body><joint name="a"/><body><joint name="b"/></body></body></body></worldbody>"#);
    assert_eq!(["a", "b"].map(|name| joint(&scene, name).collide), [Some(true), Some(false)]);
}

const SLIDES: &str = r#"<worldbody><body name="base"><freejoint/>
    <body name="a" pos="1 0 0"><joint name="a" type="slide" ref="1"/></body>
    <body name="b"><joint name="b" type="slide" ref="2"/></body>
    <body name="c"><joint name="c" type="slide"/></body>
</body><body name="hand" mocap="true"/></worldbody>
<tendon><fixed name="t"><joint joint="c" coef="2"/><joint joint="b" coef="1"/></fixed></tendon>"#;

#[test]
fn a_coupling_becomes_a_mimic_measured_from_the_references() {
    let scene = read(&format!(
        r#"{SLIDES}<equality><joint joint1="a" joint2="b" polycoef="0.5 3"/><tendon tendon1="t"/></equality>"#
    ));
    let mimic = |name| joint(&scene, name).mimic.clone().map(|it| (it.multiplier(), it.offset, it.joint));
    assert_eq!([mimic("a"), mimic("c")], [Some((3.0, -4.5, "b".into())), Some((-0.5, 1.0, "b".into()))]);
}

#[test]
fn a_followers_limits_stop_its_leader() {
    let scene = read(
        r#"<worldbody><body><joint name="a" type="slide" range="-2 8"/><joint name="b" type="slide" range="-3 3"/></body></worldbody>
        <equality><joint joint1="a" joint2="b" polycoef="0 -2"/></equality>"#,
    );
    let limits = joint(&scene, "b").limits.unwrap();
    assert_eq!([limits.lower, limits.upper], [-3.0, 1.0]);
}

#[test]
fn a_ring_of_couplings_is_cut_and_a_lone_joint_is_locked() {
    let sections = format!(
        r#"{SLIDES}<equality>
            <joint joint1="a" joint2="b"/><joint name="back" joint1="b" joint2="a"/><joint joint1="c" polycoef="0.25"/>
        </equality>"#
    );
    assert_eq!(report(&sections), ["equalities that no mimic joint can stand for are left out: back"]);
    let limits = joint(&read(&sections), "c").limits.unwrap();
    assert_eq!([limits.lower, limits.upper], [0.25; 2]);
}

#[test]
fn connect_and_weld_close_loops() {
    let scene = read(&format!(
        r#"{SLIDES}<equality>
            <connect body1="a" body2="b" anchor="0 0 3"/><weld body1="c" body2="hand"/><weld body1="b" active="false"/>
        </equality>"#
    ));
    let loops = scene.joints.iter().filter(|joint| joint.constraint);
    let loops = Vec::from_iter(loops.map(|it| (it.kind(), it.parent.as_str(), it.child.as_str())));
    assert_eq!(loops, [(JointKind::Spherical, "a", "b"), (JointKind::Fixed, "hand", "c")]);
    close(xyz(joint(&scene, "connect0").anchor), [1.0, 0.0, 3.0]);
}
