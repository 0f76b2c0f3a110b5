//! Includes, attachments, asset paths and encodings.

use tickd_proto::FaultKind;

use crate::model::{Disk, TETRAHEDRON, body, body_names, close, joint, turned, wrapped};

const TWO_MESHES: &str = r#"<asset><mesh file="skin.obj"/><mesh file="core.obj"/><mesh file="unused.obj"/></asset>
<worldbody><body name="b">
    <inertial mass="1" pos="0 0 0" diaginertia="1 1 1"/>
    <geom type="mesh" mesh="core" group="3"/><geom type="mesh" mesh="skin" contype="0" conaffinity="0"/>
</body></worldbody>"#;

#[test]
fn an_included_files_paths_start_from_the_main_file_or_from_itself() {
    let part = wrapped(&format!(r#"<compiler meshdir="meshes"/><include file="more.xml"/>{TWO_MESHES}"#));
    let disk = Disk::holding(&[
        ("parts/arm.xml", part.as_bytes()),
        ("parts/more.xml", b"<mujocoinclude><worldbody><body name='more'/></worldbody></mujocoinclude>"),
        ("robots/meshes/skin.obj", TETRAHEDRON),
        ("parts/core.obj", TETRAHEDRON),
    ]);
    let reading = disk.read(r#"<include file="../parts/arm.xml"/>"#).unwrap();
    assert_eq!((body_names(&reading.scene), reading.warnings), (vec!["more", "b"], vec![]));
}

#[test]
fn assetdir_gives_way_to_meshdir_and_strippath_drops_folders() {
    let disk = Disk::default();
    let sections = r#"<compiler meshdir="m" assetdir="all" strippath="true"/>
        <asset><mesh file="C:\cad\a.stl"/><texture name="t" file="x/b.png"/><material name="m" texture="t"/></asset>
        <worldbody><geom type="mesh" mesh="a" material="m"/></worldbody>"#;
    assert_eq!(disk.read(sections).unwrap_err().kind(), FaultKind::NotFound);
    assert_eq!(Vec::from_iter(disk.asked.take()), ["robots/all/b.png", "robots/m/a.stl"]);
}

#[test]
fn every_file_in_use_is_asked_for_in_one_round() {
    let disk = Disk { is_listing: true, ..Disk::default() };
    assert!(disk.read(TWO_MESHES).is_err() && disk.read(r#"<include file="b.xml"/><include file="c.xml"/>"#).is_err());
    assert_eq!(
        Vec::from_iter(disk.asked.take()),
        ["robots/b.xml", "robots/c.xml", "robots/core.obj", "robots/skin.obj"]
    );
}

#[test]
fn the_buffers_of_a_gltf_are_asked_for() {
    let gltf = br#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "m.bin", "byteLength": 1}]}"#;
    let disk = Disk { is_listing: true, ..Disk::holding(&[("robots/m.gltf", gltf)]) };
    drop(disk.read(r#"<asset><mesh file="m.gltf"/></asset><worldbody><geom type="mesh" mesh="m"/></worldbody>"#));
    assert_eq!(Vec::from_iter(disk.asked.take()), ["robots/m.bin", "robots/m.gltf"]);
}

#[test]
fn a_missing_visual_is_a_warning_and_a_missing_collider_an_error_unless_allowed() {
    let reading = Disk::holding(&[("robots/core.obj", TETRAHEDRON)]).read(TWO_MESHES).unwrap();
    assert!(reading.warnings[0].to_string().contains("(tried robots/skin.obj)"), "{:?}", reading.warnings);
    assert!(!body(&reading.scene, "b").invisible, "its collider should be drawn instead");

    let mut disk = Disk::holding(&[("robots/skin.obj", TETRAHEDRON)]);
    let refusal = disk.read(TWO_MESHES).unwrap_err().to_string();
    assert!(
        refusal.starts_with(r#"robots/a.xml:1:39: mesh "core": "core.obj" was not found (tried robots/core.obj)"#),
        "{refusal}"
    );
    disk.allow_missing_meshes = true;
    assert_eq!(disk.read(TWO_MESHES).unwrap().warnings.len(), 1);
}

#[test]
fn a_loop_of_includes_or_attachments_names_its_files() {
    for to in [r#"<include file="NAME"/>"#, r#"<asset><model file="NAME"/></asset>"#] {
        let [to_b, to_c] = ["b.xml", "c.xml"].map(|name| wrapped(&to.replace("NAME", name)));
        let disk =
            Disk::holding(&[("robots/b.xml", to_c.as_bytes()), ("robots/c.xml", (to_b.clone() + " ").as_bytes())]);
        let fault = disk.load(to_b.as_bytes()).unwrap_err();
        assert_eq!(fault.problem(), "includes itself in a loop: robots/b.xml -> robots/c.xml -> robots/b.xml");
    }
}

#[test]
fn a_model_cannot_grow_without_bound() {
    let mut disk = Disk::holding(&[("robots/12.xml", b"<mujoco/>")]);
    for level in 0..12 {
        let includes = format!(r#"<include file="{}.xml"/>"#, level + 1).repeat(4);
        disk.files.insert(format!("robots/{level}.xml"), wrapped(&includes).into_bytes());
    }
    let copies = r#"<worldbody><replicate count="100000000000"><body/></replicate></worldbody>"#;
    let nested = format!("<worldbody>{}{}</worldbody>", "<body>".repeat(310), "</body>".repeat(310));
    for (sections, cause) in [
        (r#"<include file="0.xml"/>"#, "limit scene-files=1000"),
        (copies, "limit xml-elements="),
        (&nested, "limit xml-nesting=300"),
    ] {
        let fault = disk.read(sections).unwrap_err();
        assert!(fault.problem().contains(cause) && fault.location().is_some(), "{fault}");
    }
}

#[test]
fn an_attached_model_keeps_its_own_units_defaults_and_assets() {
    let hand = wrapped(
        r#"<compiler angle="radian"/><default><joint damping="2"/></default><asset><mesh file="palm.obj"/></asset>
        <worldbody>
            <body name="palm" euler="0 0 3.14159265359"><joint name="wrist"/><geom type="mesh" mesh="palm"/></body>
            <body name="spare"><joint name="spin"/></body>
        </worldbody>
        <actuator><motor name="turn" joint="wrist"/><motor joint="spin"/></actuator>"#,
    );
    let disk = Disk::holding(&[("hands/hand.xml", hand.as_bytes()), ("hands/palm.obj", TETRAHEDRON)]);
    let sections = r#"<asset><model name="hand" file="../hands/hand.xml"/></asset><worldbody><body name="arm">
        <attach model="hand" body="palm" prefix="l_"/><attach model="hand" body="palm" prefix="r_"/>
    </body></worldbody>"#;
    let scene = disk.read(sections).unwrap().scene;
    assert_eq!((body_names(&scene), scene.assets.len()), (vec!["arm", "l_palm", "r_palm"], 1));
    assert_eq!(Vec::from_iter(scene.actuators.iter().map(|it| it.name.as_str())), ["l_turn", "r_turn"]);
    assert_eq!(joint(&scene, "r_wrist").damping, 2.0);
    close(turned(body(&scene, "r_palm").rotation, [1.0, 0.0, 0.0]), [-1.0, 0.0, 0.0]);
}

#[test]
fn an_included_file_gives_the_same_scene_however_it_was_saved() {
    let text = wrapped("\n<worldbody>\n<body name='épaule' pos='1\n2\t3'/>\n</worldbody>\n");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read =
        |bytes: &[u8]| Disk::holding(&[("robots/b é.xml", bytes)]).read(r#"<include file="b é.xml"/>"#).unwrap().scene;
    for bytes in [text.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(read(&bytes), read(text.as_bytes()));
    }
}
