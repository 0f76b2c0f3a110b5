use tickd_tests::Folder;
use tickd_tests::scenes::BALL;

use super::{record_run, replay};
use crate::cli::{fail, succeed};

#[test]
fn a_flag_that_would_do_nothing_is_refused_but_a_servers_variable_is_not() {
    let folder = Folder::empty();
    let file = record_run(&folder, BALL, 2);
    for (flags, named) in [
        ("--listen 127.0.0.1:0", "--listen needs --serve"),
        ("--verify --view", "--view needs --serve"),
        ("--csv - --log-format json", "--log-format needs --serve"),
        ("--generate-token", "--generate-token needs --serve"),
        ("--threads 2", "--verify"),
        ("--serve --poses --threads 2", "--threads"),
        ("--json --body ball", "--body"),
        ("--verify --joint hinge", "--joint"),
    ] {
        let message = fail(&mut replay(&file, flags));
        assert!(message.contains(named), "{flags}: {message}");
    }
    succeed(replay(&file, "--verify --threads 2").env("TICKD_LISTEN", "127.0.0.1:0"));
}
