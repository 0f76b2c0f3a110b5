//! A viewer on an X display of its own, with a keyboard, a mouse and a screen to read.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::{Rgb, RgbImage};
use rustix::process::Signal;
use tempfile::TempDir;
use tickd_tests::{Process, binary, eventually};

/// Small, since a software renderer draws it.
pub const WINDOW: [u32; 2] = [750, 516];
/// The picture's place between the bars, and beside the inspector once the tree is closed.
pub const SCENE_TOP: u32 = 40;
pub const SCENE_SIZE: [u32; 2] = [448, 400];

pub struct Desktop {
    pub viewer: Process,
    display: Display,
}

pub struct Display {
    name: String,
    folder: TempDir,
    xvfb: Process,
}

impl Display {
    pub fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        command.arg(format!("{}x{}x24", WINDOW[0], WINDOW[1])).arg("-fbdir").arg(folder.path());
        let mut xvfb = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(xvfb.0.stdout.take().expect("stdout is piped")).read_line(&mut number).expect("stdout reads");
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { name: format!(":{}", number.trim()), folder, xvfb }
    }

    pub fn viewer(&self) -> Command {
        let mut command = viewer_with_no_display();
        command.env("DISPLAY", &self.name).env("WINIT_X11_SCALE_FACTOR", "1");
        // Where it remembers its window and panels.
        command.env("XDG_DATA_HOME", self.folder.path()).env("HOME", self.folder.path());
        command
    }

    fn xdotool(&self, arguments: &[&str]) -> Option<String> {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.name).output().expect("xdotool runs");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Killed outright, it would leave its socket behind.
        self.xvfb.signal(Signal::TERM);
        let _ = self.xvfb.0.wait();
    }
}

pub fn viewer_with_no_display() -> Command {
    let mut command = binary("tickd-viewer");
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "RUST_LOG"] {
        command.env_remove(variable);
    }
    command
}

impl Desktop {
    /// Opens a viewer that fills the screen, with its tree closed.
    pub async fn open(address: &str, arguments: &[&str]) -> Self {
        let desktop = Self::open_on(Display::start(), address, arguments).await;
        desktop.input(&["getwindowfocus", "windowsize", &WINDOW[0].to_string(), &WINDOW[1].to_string()]);
        desktop.press("bracketleft");
        desktop
    }

    /// Opens a viewer as it was left, and gives its window the keyboard. The pointer is on nothing.
    async fn open_on(display: Display, address: &str, arguments: &[&str]) -> Self {
        display.xdotool(&["mousemove", "1", "1"]).expect("the pointer moves");
        let log = File::create(display.folder.path().join("viewer.log")).expect("a log file");
        let mut command = display.viewer();
        command.arg(address).args(arguments).env("RUST_LOG", "tickd_viewer=info,tickd_viewer::app=trace");
        let mut desktop = Self { viewer: Process::spawn(command.stderr(log)), display };
        let window = eventually("the window opens", async || {
            let exit = desktop.viewer.0.try_wait().expect("the viewer can be waited for");
            assert_eq!(exit, None, "the viewer ended: {}", desktop.log());
            desktop.display.xdotool(&["search", "--onlyvisible", "--name", " - tickd$"])
        })
        .await;
        desktop.input(&["windowmove", &window, "0", "0"]);
        desktop.input(&["windowfocus", "--sync", &window]);
        desktop
    }

    /// Quits as a user would, and starts another viewer with the same home.
    pub async fn reopen(mut self, address: &str) -> Self {
        self.press("ctrl+q");
        assert!(self.viewer.exit().await.success(), "{}", self.log());
        Self::open_on(self.display, address, &[]).await
    }

    /// As `WIDTHxHEIGHT`.
    pub fn window_size(&self) -> String {
        let report = self.display.xdotool(&["getwindowfocus", "getwindowgeometry"]).expect("a window has the keyboard");
        report.rsplit(' ').next().unwrap_or_default().to_owned()
    }

    /// Opens a viewer, and waits until it shows the default world.
    pub async fn connected(address: &str, arguments: &[&str]) -> Self {
        let desktop = Self::open(address, arguments).await;
        desktop.wait_for_title(&format!("default at {address}")).await;
        desktop
    }

    pub async fn wait_for_title(&self, headline: &str) {
        let title = format!("{headline} - tickd");
        eventually(&format!("the title is {title:?}"), async || {
            self.display.xdotool(&["getwindowfocus", "getwindowname"]).filter(|name| *name == title)
        })
        .await;
    }

    /// Runs xdotool. With no window named, it makes the events that a real keyboard and mouse do.
    pub fn input(&self, arguments: &[&str]) {
        self.display.xdotool(arguments).unwrap_or_else(|| panic!("xdotool {arguments:?} failed"));
    }

    /// Taps these keys, named with spaces between, much faster than frames are drawn.
    pub fn press(&self, keys: &str) {
        self.input(&["key", "--delay", "1"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    /// Moves the pointer to a pixel of the screen, and then runs these commands of xdotool.
    pub fn mouse(&self, [x, y]: [u32; 2], then: &str) {
        self.input(&format!("mousemove {x} {y} {then}").split_whitespace().collect::<Vec<_>>());
    }

    pub fn scene_pixels(&self) -> RgbImage {
        self.pixels([0, SCENE_TOP], SCENE_SIZE)
    }

    pub fn inspector_pixels(&self) -> RgbImage {
        self.pixels([SCENE_SIZE[0], SCENE_TOP], [WINDOW[0] - SCENE_SIZE[0], SCENE_SIZE[1]])
    }

    /// Xvfb keeps the screen in a file, in the XWD format.
    fn pixels(&self, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> RgbImage {
        let xwd = fs::read(self.display.folder.path().join("Xvfb_screen0")).expect("the screen's file");
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]);
        let (header_bytes, row_bytes, colormap_bytes) = (field(0), field(12), 12 * field(19));
        RgbImage::from_fn(width, height, |x, y| {
            let at = (header_bytes + colormap_bytes + (top + y) * row_bytes + 4 * (left + x)) as usize;
            Rgb([xwd[at + 2], xwd[at + 1], xwd[at]])
        })
    }

    /// The simulated time of each picture of a world that has been drawn.
    pub fn pictures(&self) -> Vec<f64> {
        self.log().lines().filter_map(|line| line.split_once("drew the scene time=")?.1.parse().ok()).collect()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.display.folder.path().join("viewer.log")).expect("the log can be read")
    }
}
