//! Maps the line numbers of a class file back to sources.
//!
//! Inlined code gets numbers past the end of its file. The class's source map (JSR 45) says in the stratum `Kotlin`
//! where each was copied from, and in `KotlinDebug` which call it replaces.

use super::Source;

#[derive(Clone, Debug, Default)]
pub struct Position {
    /// In the file that the class belongs to.
    pub line: Option<u32>,
    pub inlined_from: Option<Source>,
}

pub struct SourceMap {
    /// The class was copied out of an inline function in another file, whose lines it keeps.
    is_copy: bool,
    home: Option<String>,
    origins: Vec<Stretch>,
    calls: Vec<Stretch>,
}

struct Stretch {
    first: Source,
    count: u32,
    output_start: u32,
    /// How many numbers each source line has.
    step: u32,
}

impl SourceMap {
    pub fn new(text: &str, own_file: Option<&str>, home: Option<&str>) -> Self {
        let (origins, calls) = (stratum(text, "Kotlin"), stratum(text, "KotlinDebug"));
        Self { is_copy: own_file != home, home: home.map(str::to_owned), origins, calls }
    }

    pub fn position(&self, number: u32) -> Position {
        let find = |stretches: &[Stretch]| stretches.iter().find_map(|stretch| stretch.source(number));
        let line_at_home = |source: &Source| source.line.filter(|_| source.file == self.home);
        let Some(origin) = find(&self.origins) else {
            return Position { line: (!self.is_copy && number > 0).then_some(number), inlined_from: None };
        };
        match find(&self.calls).as_ref().and_then(line_at_home) {
            None if origin.file == self.home => Position { line: origin.line, inlined_from: None },
            line => Position { line, inlined_from: Some(origin) },
        }
    }
}

impl Stretch {
    fn source(&self, number: u32) -> Option<Source> {
        let offset = number.checked_sub(self.output_start)?.checked_div(self.step).filter(|it| *it < self.count)?;
        Some(Source { line: self.first.line?.checked_add(offset), ..self.first.clone() })
    }
}

fn stratum(text: &str, name: &str) -> Vec<Stretch> {
    let header = format!("*S {name}");
    let mut rows = text.lines().skip_while(|row| *row != header).skip_while(|row| *row != "*F").skip(1);
    let mut files = Vec::new();
    // The compiler writes each file as `+ id name`, and then the class that holds its code.
    while let Some((id, file)) = rows.next().and_then(|row| row.strip_prefix("+ ")?.split_once(' ')) {
        let package = package_of(rows.next().unwrap_or_default());
        files.push((id, Source { package, file: Some(file.to_owned()), line: None }));
    }
    rows.take_while(|row| !row.starts_with('*')).filter_map(|row| stretch(row, &files)).collect()
}

/// Reads `line#file[,count]:output[,step]`.
fn stretch(row: &str, files: &[(&str, Source)]) -> Option<Stretch> {
    let (input, output) = row.split_once(':')?;
    let (start, count) = input.split_once(',').unwrap_or((input, "1"));
    let (output_start, step) = output.split_once(',').unwrap_or((output, "1"));
    let (line, id) = start.split_once('#')?;
    let (_, file) = files.iter().find(|(own, _)| *own == id)?;
    Some(Stretch {
        first: Source { line: Some(line.parse().ok()?), ..file.clone() },
        count: count.parse().ok()?,
        output_start: output_start.parse().ok()?,
        step: step.parse().ok()?,
    })
}

pub fn package_of(class: &str) -> String {
    class.rsplit_once('/').map_or_else(String::new, |(package, _)| package.replace('/', "."))
}
