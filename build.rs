//! Generates the metadata messages from `proto/`, with no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["metadata.proto", "jvm.proto", "ir.proto"], ["proto"])?;
    // As `Bytes`, a postponed message shares the buffer that it came from.
    prost_build::Config::new().bytes(["."]).compile_fds(descriptors)?;
    Ok(())
}
