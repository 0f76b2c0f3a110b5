//! The verbs that add to a live world and take from it.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde_json::json;
use tickd_client::{Error, FaultKind};
use tickd_proto::v1::{Command, Remove as RemoveBody, RemoveJoint, RemoveModel, RemoveSensor, SceneSource};

use super::file_flags::FileFlags;
use super::remote::Target;
use super::{status, warn};

#[derive(Args)]
pub struct Spawn {
    /// A URDF or MJCF file, or a scene or built-in scene whose bodies, joints and models are added
    scene: PathBuf,
    /// Add a robot as the model NAME, whose links and joints are NAME/... [default: the file's own names]
    #[arg(long)]
    name: Option<String>,
    /// Where that model's base goes, in m
    #[arg(long, requires = "name", num_args = 3, value_names = ["X", "Y", "Z"], allow_negative_numbers = true)]
    position: Option<Vec<f64>>,
    /// Its roll, pitch and yaw, in degrees
    #[arg(long, requires = "name", num_args = 3, value_names = ["R", "P", "Y"], allow_negative_numbers = true)]
    rpy_deg: Option<Vec<f64>>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    target: Target,
}

impl Spawn {
    pub async fn call(self) -> anyhow::Result<()> {
        let source = self.source()?;
        let world = self.target.world().await?;
        let reply = self.files.searching(world.client().clone()).world(world.name()).spawn(source).await;
        let reply = reply.map_err(|error| self.in_terms_of_flags(error))?;
        warn(&reply.warnings)?;

        let spawned: HashSet<_> = reply.spawned.iter().collect();
        let entries = world.describe().await?.bodies.into_iter().filter(|entry| spawned.contains(&entry.id));
        let (bodies, mut models): (Vec<_>, Vec<_>) =
            entries.filter_map(|entry| entry.body).map(|body| (body.name, body.model)).unzip();
        models.retain(|model| !model.is_empty());
        models.dedup();

        let status = reply.status.unwrap_or_default();
        let mut json = status::json(&status);
        json["spawned"] = json!({ "bodies": bodies, "models": models });
        let in_models: String = models.iter().map(|model| format!(", model {model:?}")).collect();
        self.target
            .show_either(json, format!("{}\nspawned   {} bodies{in_models}", status::text(&status), bodies.len()))
    }

    /// The file itself, or a scene that places it as a model.
    fn source(&self) -> anyhow::Result<SceneSource> {
        let file = self.files.source(&self.scene)?;
        let Some(name) = &self.name else { return Ok(file) };
        let is_builtin = file.file_name.is_empty();
        let path = if is_builtin { self.scene.clone() } else { std::path::absolute(&self.scene)? };
        let mut model = json!({ "name": name, "file": path.to_string_lossy() });
        if file.fixed_base {
            model["fixed_base"] = true.into();
        }
        if !file.keyframe.is_empty() {
            model["keyframe"] = file.keyframe.into();
        }
        if let Some(position) = &self.position {
            model["position"] = json!(position);
        }
        if let Some(angles) = &self.rpy_deg {
            model["rotation"] = json!({ "rpy_deg": angles });
        }
        let scene = SceneSource::text(json!({ "models": [model] }).to_string());
        Ok(SceneSource { allow_missing_meshes: file.allow_missing_meshes, ..scene })
    }

    fn in_terms_of_flags(&self, error: Error) -> Error {
        match error {
            // A line and column in the scene that `--name` makes would mean nothing to the user.
            Error::Refused(fault) if fault.location().is_some_and(|it| it.file.is_empty()) => fault.at(None).into(),
            Error::Refused(fault) if fault.kind() == FaultKind::AlreadyExists && self.name.is_none() => {
                fault.with_remedy("if the world has the other, give --name").into()
            }
            other => other,
        }
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true))]
pub struct Remove {
    /// A body, with its joints and sensors
    #[arg(group = "what")]
    body: Option<String>,
    /// A model instead, with all of its links, joints and sensors
    #[arg(long, group = "what", value_name = "NAME")]
    model: Option<String>,
    /// One joint instead
    #[arg(long, group = "what", value_name = "NAME")]
    joint: Option<String>,
    /// One sensor instead
    #[arg(long, group = "what", value_name = "NAME")]
    sensor: Option<String>,
    #[command(flatten)]
    target: Target,
}

impl Remove {
    pub async fn call(self) -> anyhow::Result<()> {
        let world = self.target.world().await?;
        let commands: [Option<Command>; 4] = [
            self.model.map(|model| RemoveModel { model }.into()),
            self.body.as_deref().map(|body| RemoveBody { body: Some(body.into()) }.into()),
            self.joint.map(|joint| RemoveJoint { joint }.into()),
            self.sensor.map(|sensor| RemoveSensor { sensor }.into()),
        ];
        let reply = match (world.apply(commands.into_iter().flatten().collect()).await, self.body) {
            (Err(Error::Refused(fault)), Some(name)) if fault.kind() == FaultKind::NotFound => {
                let is_model = world.describe().await?.models.iter().any(|model| model.name == name);
                return Err(if is_model { fault.with_remedy("it is a model, so give --model") } else { fault }.into());
            }
            (reply, _) => reply?,
        };
        warn(&reply.warnings)?;
        self.target.show(&reply.status.unwrap_or_default())
    }
}
