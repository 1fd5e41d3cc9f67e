//! As much of an Android SDK as the Android plugin needs to compile Kotlin. The real one is in no package registry.

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::json;
use zip::ZipWriter;

use crate::support;

const API: u32 = 34;
const BUILD_TOOLS: [&str; 3] = ["34.0.0", "35.0.0", "36.0.0"];
/// The plugin looks for them, and a compilation runs none.
const TOOLS: &str = "aapt aapt2 aidl dexdump split-select zipalign llvm-rs-cc bcc_compat lld-bin/lld \
                     renderscript/include/empty renderscript/clang-include/empty arm-linux-androideabi-ld \
                     aarch64-linux-android-ld i686-linux-android-ld x86_64-linux-android-ld mipsel-linux-android-ld";

pub fn stand_in() -> PathBuf {
    support::cached("android-sdk-stand-in-34", |sdk| {
        let create = |path: String| {
            fs::create_dir_all(sdk.join(&path).parent().unwrap()).unwrap();
            sdk.join(path)
        };
        let write = |path: String, text: String| fs::write(create(path), text).unwrap();
        let platform = format!("platforms/android-{API}");
        write(
            format!("{platform}/source.properties"),
            format!("Pkg.Revision=1\nAndroidVersion.ApiLevel={API}\nLayoutlib.Api=15\n"),
        );
        let release =
            format!("ro.build.version.sdk={API}\nro.build.version.release=14\nro.build.version.codename=REL\n");
        write(format!("{platform}/build.prop"), release);
        write(format!("{platform}/framework.aidl"), String::new());
        let api_jar: PathBuf = support::ask(json!(["android-jar", API]));
        fs::copy(api_jar, create(format!("{platform}/android.jar"))).unwrap();
        for version in BUILD_TOOLS {
            write(format!("build-tools/{version}/source.properties"), format!("Pkg.Revision={version}\n"));
            TOOLS.split(' ').for_each(|tool| write(format!("build-tools/{version}/{tool}"), String::new()));
            let stubs = File::create(create(format!("build-tools/{version}/core-lambda-stubs.jar")));
            ZipWriter::new(stubs.unwrap()).finish().unwrap();
        }
    })
}
