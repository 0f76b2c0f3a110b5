//! The graphics device: a window's, or one opened with no display.

use anyhow::Context;
use eframe::wgpu;

pub const NO_ADAPTER: &str = "no usable graphics adapter; install a Vulkan driver (on Debian or Ubuntu, mesa-vulkan-drivers, which needs no GPU)";

#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub is_software: bool,
}

impl Gpu {
    pub fn new(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let wgpu::AdapterInfo { name, backend, device_type, .. } = adapter.get_info();
        tracing::info!("graphics adapter: {name} ({backend:?}, {device_type:?})");
        Self { device, queue, is_software: device_type == wgpu::DeviceType::Cpu }
    }

    pub async fn without_display() -> anyhow::Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = instance.request_adapter(&Default::default()).await.context(NO_ADAPTER)?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await.context(NO_ADAPTER)?;
        Ok(Self::new(&adapter, device, queue))
    }
}
