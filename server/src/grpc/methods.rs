//! The RPCs that the server offers, read from the schema, and who may call each.

use std::collections::HashMap;

use prost::Message;
use prost_types::FileDescriptorSet;
use prost_types::method_options::IdempotencyLevel;

/// What a call must show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    AnyToken,
    Control,
}

pub struct Method {
    pub name: String,
    pub needs: Needs,
    pub is_unary: bool,
    /// Not one of health or reflection.
    pub is_ours: bool,
}

pub struct Methods {
    by_path: HashMap<String, Method>,
    unknown: Method,
}

impl Methods {
    pub fn new() -> Result<Self, prost::DecodeError> {
        let schemas = [
            (tickd_proto::FILE_DESCRIPTOR_SET, Needs::Control),
            (tonic_health::pb::FILE_DESCRIPTOR_SET, Needs::Nothing),
            (tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET, Needs::AnyToken),
            (tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET, Needs::AnyToken),
        ];
        let mut by_path = HashMap::new();
        for (schema, usual) in schemas {
            let is_ours = usual == Needs::Control;
            for file in FileDescriptorSet::decode(schema)?.file {
                for (service, method) in file.service.iter().flat_map(|it| it.method.iter().map(move |m| (it, m))) {
                    let is_a_read = method
                        .options
                        .as_ref()
                        .is_some_and(|it| it.idempotency_level() == IdempotencyLevel::NoSideEffects);
                    let needs = if is_ours && is_a_read { Needs::AnyToken } else { usual };
                    let name = if is_ours { method.name() } else { service.name() }.to_owned();
                    let is_unary = !method.client_streaming() && !method.server_streaming();
                    let path = format!("/{}.{}/{}", file.package(), service.name(), method.name());
                    by_path.insert(path, Method { name, needs, is_unary, is_ours });
                }
            }
        }
        let unknown = Method { name: "unknown".to_owned(), needs: Needs::Control, is_unary: false, is_ours: false };
        Ok(Self { by_path, unknown })
    }

    /// A client's own words never become a name, which metrics show.
    pub fn get(&self, path: &str) -> &Method {
        self.by_path.get(path).unwrap_or(&self.unknown)
    }
}
