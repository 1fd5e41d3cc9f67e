//! Changes source code a word, a group or a line at a time, so that most of the results still parse.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;

/// Take the place of a word, which `#` stands for. `%` is another word of the same text.
const WRAPPERS: &str = "this super it null 1 1u 0L 'c' \"$#\" Nothing Any Unit dynamic _ * T #? #!! #() #.# #.% #?.% #(%) \
    %(#) #<%> %<#> #<*> #<#> #[%] #::% ::# #::class #{%} #{it} {#} {#->%} (#) -# !# #++ #+% #..% #?:% #==% #&&% #=% #+=% \
    (#)->% #.()->% #&% #,# #:% %:# *# this@# super<#> return@# @# #@ listOf(#,%) arrayOf(#) run{#} with(#){%} \
    buildList{add(#)} lazy{#} if(%)#~else~% when(#){is~%->#~else->%} try{#}finally{%} object:#{} fun()=# #~as~% \
    #~is~% #~in~% #~by~% #~to~% out~# in~# vararg~# suspend~# inner~# expect~# actual~# private~# sealed~# \
    companion~object{#} typealias~#=% context(_:%)# return~# throw~# break";

pub fn mutate(text: &str, rng: &mut Rng) -> String {
    let lines = pieces(text, |char| char != '\n');
    let words = pieces(text, |char| char.is_alphanumeric() || char == '_');
    let groups = groups(text);
    let (Some(line), Some(word)) = (rng.choice(&lines).cloned(), rng.choice(&words).cloned()) else {
        return text.to_owned();
    };
    let group = rng.choice(&groups).unwrap_or(&word).clone();
    let mut any = |ranges: &[Range<usize>]| rng.choice(ranges).map_or("", |range| &text[range.clone()]);
    let (other_line, other_word, other_group) = (any(&lines), any(&words), any(&groups));
    let (range, new) = match rng.u8(..12) {
        0 => (line, String::new()),
        1 | 2 => (line.start..line.start, format!("{other_line}\n")),
        3 => (group, String::new()),
        4 => (group, other_group.to_owned()),
        5 => (word.end..word.end, other_group.to_owned()),
        6..=8 => (word, other_word.to_owned()),
        _ => {
            let wrapper = rng.choice(WRAPPERS.split_whitespace().collect_vec()).unwrap();
            (word.clone(), wrapper.replace('~', " ").replace('#', &text[word]).replace('%', other_word))
        }
    };
    [&text[..range.start], &new, &text[range.end..]].concat()
}

/// The longest runs of characters that belong together.
fn pieces(text: &str, belongs: fn(char) -> bool) -> Vec<Range<usize>> {
    let start = |piece: &str| piece.as_ptr().addr() - text.as_ptr().addr();
    let pieces = text.split(|char| !belongs(char)).filter(|piece| !piece.is_empty());
    pieces.map(|piece| start(piece)..start(piece) + piece.len()).collect()
}

/// Each pair of brackets, with its content.
fn groups(text: &str) -> Vec<Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for (index, byte) in text.bytes().enumerate() {
        if let Some(kind) = b"({[<".iter().position(|it| *it == byte) {
            open.push((index, b")}]>"[kind]));
        } else if let Some(depth) = open.iter().rposition(|(_, closer)| *closer == byte) {
            groups.push(open[depth].0..index + 1);
            open.truncate(depth);
        }
    }
    groups
}
