//! Gives one form to jumps that the compiler writes in several.
//!
//! Its optimiser merges a conditional jump with a `goto` that follows, unless a cast stands between them. So a type
//! alone can turn `ifnonnull` into `ifnull` and `goto`.

use super::Kind;
use super::listing::Instruction;

const OPPOSITES: [(&str, &str); 4] = [("eq", "ne"), ("lt", "ge"), ("gt", "le"), ("nonnull", "null")];

pub fn simplify(mut code: Vec<Instruction>) -> Vec<Instruction> {
    let essential: Vec<_> = (0..code.len()).filter(|index| code[*index].kind != Kind::Incidental).collect();
    let offsets: Vec<_> = essential.iter().map(|index| code[*index].offset).collect();
    let place = |offset: &u32| offsets.partition_point(|own| own < offset);
    let arrivals: Vec<_> =
        code.iter().filter(|it| it.kind != Kind::Handler).flat_map(|it| &it.targets).map(place).collect();
    for (position, &goto) in essential.iter().enumerate() {
        let (true, Some(&target)) = (code[goto].text == "goto", code[goto].targets.first()) else { continue };
        if place(&target) == position + 1 {
            code[goto].kind = Kind::Incidental;
        } else if let Some(condition) = position.checked_sub(1).map(|before| &mut code[essential[before]])
            && condition.targets.first().map(place) == Some(position + 1)
            && !arrivals.contains(&position)
            && let Some(opposite) = opposite(&condition.text)
        {
            (condition.meaning, condition.targets) = (opposite, vec![target]);
            code[goto].kind = Kind::Incidental;
        }
    }
    code
}

fn opposite(mnemonic: &str) -> Option<String> {
    let mut both_ways = OPPOSITES.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
    both_ways.find_map(|(one, other)| Some(format!("if{}{other}", mnemonic.strip_prefix("if")?.strip_suffix(one)?)))
}
