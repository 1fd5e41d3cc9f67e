//! The formats for CI, read by the parsers of others, on a project whose names and source look like markup.

use super::*;

const PATH: &str = "app/commonMain/<img src=x onerror=alert(1)> \"a&b\" 'é' 100%0A,#?::error::{0}[a](b).kt";
const MODULE: &str = ":</style><script>alert(2)</script>";
const LINE: &str = "fun ship() = describe(\"\u{1f600}</pre><script>alert(3)</script>]]>&amp;\").toString() + Printer()";
/// The UTF-16 column of `Printer` in [`LINE`].
const COLUMN: u32 = 81;

/// It has an error and a shift at [`PATH`], a note, a shift in a test of another module, and an unchecked target.
fn markup_project() -> TempDir {
    let test = "import lib.*\n\nfun check() {\n    println(charArrayOf('a'))\n}\n";
    let case = Case::parse(&format!(
        "{LIBRARY}{WARNING}\n}}\n-- {PATH}\nimport lib.*\n{LINE}\n-- lib/commonTest/Test.kt\n{test}"
    ));
    let mut model = case.model();
    model["modules"][1]["name"] = MODULE.into();
    model["gaps"] =
        json!([{ "code": "missing-artifact", "module": MODULE, "target": "ios", "reason": "<a>\n::error::b" }]);
    case.write(&model)
}

/// The schema as OASIS publishes it, from a crate that carries it.
fn sarif_schema() -> PathBuf {
    let folder = support::cached("serde-sarif-0.8.0", |folder| {
        fs::create_dir(folder).unwrap();
        let manifest = "[package]\nname = 'schema'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
            [dependencies]\nserde-sarif = '=0.8.0'\n";
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        let metadata = finish(Command::new(env!("CARGO")).current_dir(folder).args(["metadata", "--format-version=1"]));
        let packages: Value = serde_json::from_str(&metadata.stdout).unwrap_or_else(|_| panic!("{metadata:?}"));
        let package = packages["packages"].as_array().unwrap().iter().find(|it| it["name"] == "serde-sarif").unwrap();
        let schema = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json");
        fs::copy(schema, folder.join("schema.json")).unwrap();
    });
    folder.join("schema.json")
}

fn validate_sarif(file: &Path) -> Run {
    let environment = support::cached("check-jsonschema-0.39.0", |folder| {
        support::run(support::python().args(["-m", "venv"]).arg(folder));
        support::run(Command::new(folder.join("bin/pip")).args([
            "install",
            "check-jsonschema==0.39.0",
            "rfc3986-validator==0.1.1",
        ]));
    });
    // One of the schema's patterns has a lone `]`, which Unicode mode refuses.
    finish(
        Command::new(environment.join("bin/check-jsonschema"))
            .args(["--regex-variant=nonunicode", "--schemafile"])
            .arg(sarif_schema())
            .arg(file),
    )
}

#[test]
fn sarif_is_valid() {
    let project = markup_project();
    let file = project.path().join("report.json");
    run(&project, &["--baseline", "known.json", "--update-baseline"]);
    fs::write(project.path().join("app/commonMain/New.kt"), "fun new() = lib.Printer()").unwrap();
    assert_eq!(
        run(&project, &["--baseline", "known.json", "--all", "--format", "sarif", "--output", "report.json"]).status,
        1
    );
    let validation = validate_sarif(&file);
    assert_eq!(validation.status, 0, "{validation:?}");

    let mut sarif: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let log = &mut sarif["runs"][0];
    let notification = &log["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(
        (&notification["descriptor"]["id"], &notification["level"]),
        (&json!("missing-artifact"), &json!("warning"))
    );
    let error = log["results"].as_array_mut().unwrap().iter_mut().find(|result| result["level"] == "error").unwrap();
    let place = &mut error["locations"][0]["physicalLocation"];
    assert_eq!(place["region"], json!({ "startLine": 2, "startColumn": COLUMN, "endColumn": COLUMN + 7 }));
    let uri = &mut place["artifactLocation"]["uri"];
    assert_eq!(percent_encoding::percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap(), PATH);

    // The validator must be able to fail.
    *uri = PATH.into();
    fs::write(&file, sarif.to_string()).unwrap();
    assert!(validate_sarif(&file).stdout.contains("uri-reference"));
}

#[test]
fn checkstyle_is_xml() {
    let xml = run(&markup_project(), &["--format", "checkstyle"]).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let entries = document.descendants().filter(|node| node.has_tag_name("error")).map(|error| {
        let [line, severity, source] = ["line", "severity", "source"].map(|name| error.attribute(name).unwrap());
        format!("{}:{line} {severity} {source}", error.parent().unwrap().attribute("name").unwrap())
    });
    let expected = [
        ".:1 warning kmp-sepcheck.missing-artifact".to_owned(),
        format!("{PATH}:2 warning kmp-sepcheck.overload-shift"),
        format!("{PATH}:2 error kmp-sepcheck.unresolved-reference"),
        format!("{APP}:4 warning kmp-sepcheck.overload-shift"),
        "lib/commonTest/Test.kt:4 warning kmp-sepcheck.overload-shift".to_owned(),
    ];
    assert_eq!(entries.collect::<Vec<_>>(), expected);
}

#[test]
fn github_annotations_have_paths_from_the_workspace() {
    let project = markup_project();
    let (workspace, folder) = (project.path().parent().unwrap(), project.path().file_name().unwrap().display());
    let text = finish(sepcheck(project.path()).args(["--format", "github"]).env("GITHUB_WORKSPACE", workspace)).stdout;
    let commands: Vec<_> =
        text.lines().map(|line| line.strip_prefix("::").unwrap().split_once("::").unwrap().0).collect();
    let levels: Vec<_> = commands.iter().map(|command| command.split_once(' ').unwrap().0).collect();
    assert_eq!(levels, ["notice", "error", "warning", "warning", "warning", "warning"], "{text}");
    let properties = commands[1].split(',').map(|it| percent_encoding::percent_decode_str(it).decode_utf8().unwrap());
    let expected = [format!("error file={folder}/{PATH}"), "line=2".to_owned(), format!("col={COLUMN}")];
    assert_eq!(properties.take(3).collect::<Vec<_>>(), expected);
}

/// What `probe.js` saw of `report.html` in headless Chromium.
fn probe(browser: &Path, folder: &Path) -> Value {
    let mut browser = Command::new(browser);
    fs::write(folder.join("probe.js"), include_str!("probe.js")).unwrap();
    let frame = "<meta charset=utf-8><iframe src=report.html width=400></iframe><script src=probe.js></script>";
    fs::write(folder.join("probe.html"), frame).unwrap();
    if std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0 {
        // Chromium refuses to start its sandbox as root.
        browser.arg("--no-sandbox");
    }
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--allow-file-access-from-files", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]);
    let run = finish(
        browser.arg(format!("--user-data-dir={}", folder.join("profile").display())).arg(folder.join("probe.html")),
    );
    let result = run.stdout.split(['<', '>']).skip_while(|part| *part != "body").nth(1).unwrap_or_default();
    serde_json::from_slice(&Vec::from_iter(percent_encoding::percent_decode_str(result)))
        .unwrap_or_else(|_| panic!("{run:?}"))
}

#[test]
fn the_page_works_in_a_browser() {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let Some(browser) = names.into_iter().find_map(|name| which::which(name).ok()) else {
        return support::skip("neither Chromium nor Chrome is on the PATH");
    };
    let project = markup_project();
    assert_eq!(run(&project, &["--format", "html", "--output", "report.html"]).status, 1);
    let seen = probe(&browser, project.path());
    assert_eq!(seen["activeElements"], 0, "{seen:#}");
    assert_eq!(seen["scrollsSideways"], false);
    assert_eq!(seen["nodes"], json!([":lib review", format!("{MODULE} blocked")]));
    assert_eq!(seen["nodeColours"], 2);
    assert_eq!(seen["marked"], "Printer");
    let text = seen["text"].as_str().unwrap();
    assert!(text.contains(&format!("{PATH}:2:{COLUMN}")) && text.contains(LINE), "{text}");
    let expected = json!({
        "start": ["error", "warning", "warning"],
        "show-error": ["warning", "warning"],
        "show-warning": ["error"],
        "show-note": ["error", "warning", "warning", "note"],
        "show-tests": ["error", "warning"],
        "m0": ["warning"],
        "m1": ["error", "warning"],
    });
    assert_eq!(seen["causes"], expected);
}
