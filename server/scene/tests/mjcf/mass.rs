//! Masses and inertias.

use std::f64::consts::PI;

use tickd_proto::v1::Body;

use crate::model::{close, read, report, xyz};

fn lone(compiler: &str, contents: &str) -> Body {
    let mesh = r#"<mesh name="corner" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/>"#;
    read(&format!("<compiler {compiler}/><asset>{mesh}</asset><worldbody><body>{contents}</body></worldbody>"))
        .bodies
        .remove(0)
}

fn mass_and_moments(body: &Body) -> [f64; 4] {
    let inertia = body.inertia.unwrap();
    [body.mass(), inertia.xx, inertia.yy, inertia.zz]
}

#[test]
fn each_shape_has_the_inertia_of_its_formula() {
    let cases = [
        (r#"size="1" mass="5""#, [5.0, 2.0, 2.0, 2.0]),
        (r#"size="1" mass="3" shellinertia="true""#, [3.0, 2.0, 2.0, 2.0]),
        (r#"type="box" size="1 2 3" density="1""#, [48.0, 208.0, 160.0, 80.0]),
        (r#"type="ellipsoid" size="1 2 3" mass="5""#, [5.0, 13.0, 10.0, 5.0]),
        (r#"type="cylinder" size="1 3" mass="4""#, [4.0, 13.0, 13.0, 2.0]),
        (r#"type="capsule" size="1 1" density="30""#, [100.0 * PI, 121.0 * PI, 121.0 * PI, 46.0 * PI]),
        (r#"type="mesh" mesh="corner" density="480""#, [80.0, 6.0, 6.0, 6.0]),
    ];
    for (geom, wanted) in cases {
        close(mass_and_moments(&lone("", &format!("<geom {geom}/>"))), wanted);
    }
}

#[test]
fn geoms_add_up_about_their_common_centre() {
    let body =
        lone("", r#"<geom size="1" mass="5" pos="2 2 0"/><geom size="1" mass="5" contype="0" conaffinity="0"/>"#);
    close(xyz(body.center_of_mass), [1.0, 1.0, 0.0]);
    close(mass_and_moments(&body), [10.0, 14.0, 14.0, 24.0]);
    close([body.inertia.unwrap().xy], [-10.0]);
}

#[test]
fn the_compiler_decides_between_inertial_and_geoms() {
    let both =
        r#"<inertial mass="7" pos="0 0 0" euler="0 0 90" diaginertia="2 3 4"/><geom size="1" mass="5" group="2"/>"#;
    close(mass_and_moments(&lone("", both)), [7.0, 3.0, 2.0, 4.0]);
    close(mass_and_moments(&lone(r#"inertiafromgeom="true""#, both)), [5.0, 2.0, 2.0, 2.0]);
    assert_eq!(lone(r#"inertiafromgeom="true" inertiagrouprange="3 5""#, both).mass(), 7.0);
    assert_eq!(lone(r#"inertiafromgeom="false""#, r#"<geom size="1"/>"#).mass, Some(0.0));
}

#[test]
fn an_impossible_inertia_is_left_to_be_derived_and_a_massless_one_is_kept() {
    let thin = r#"<inertial mass="2" pos="0 0 0" diaginertia="1 2 6"/>"#;
    assert_eq!((lone("", thin).mass, lone("", thin).inertia), (Some(2.0), None));
    assert_eq!(
        report(&format!("<worldbody><body name='b'>{thin}</body></worldbody>")),
        ["an impossible inertia is derived from the geometry instead, for: b"]
    );
    close(mass_and_moments(&lone("", r#"<inertial mass="0" diaginertia="1 2 2"/>"#)), [0.0, 1.0, 2.0, 2.0]);
}

#[test]
fn the_compiler_bounds_balances_and_scales() {
    let thin = r#"<inertial mass="2" pos="0 0 0" fullinertia="1 2 6 0 0 0"/>"#;
    close(mass_and_moments(&lone(r#"balanceinertia="true""#, thin)), [2.0, 3.0, 3.0, 3.0]);
    close(mass_and_moments(&lone(r#"boundmass="3" boundinertia="4""#, thin)), [3.0, 4.0, 4.0, 6.0]);
    close(mass_and_moments(&lone(r#"settotalmass="10""#, r#"<geom size="1"/>"#)), [10.0, 4.0, 4.0, 4.0]);
}
