//! The module graph as SVG. A module stands in the column after the last of its dependencies.

use std::collections::BTreeSet;

use itertools::Itertools;
use maud::{Markup, html};
use textwrap::core::display_width;

use super::class;
use crate::report::modules::Row;
use crate::report::printable;

// In pixels. The width of a character is that of the nodes' monospace font.
const CHAR_WIDTH: usize = 8;
const PADDING: usize = 12;
const NODE_HEIGHT: usize = 44;
const COLUMN_GAP: usize = 48;
const ROW_GAP: usize = 12;

#[derive(Default)]
struct Node {
    column: usize,
    /// Its place in the column.
    level: usize,
    /// The rows that it depends on, without those that another of them leads to.
    edges: Vec<usize>,
    /// All rows that it leads to.
    reached: BTreeSet<usize>,
}

pub(super) fn render(rows: &[Row]) -> Markup {
    let nodes = layout(rows);
    let mut widths = vec![0; nodes.iter().map(|node| node.column + 1).max().unwrap_or(0)];
    for (node, row) in nodes.iter().zip(rows) {
        let characters = display_width(&printable(&row.label)).max(row.outlook.readiness().name().len());
        widths[node.column] = widths[node.column].max(characters * CHAR_WIDTH + 2 * PADDING);
    }
    // The margin of 1 keeps the outlines inside the picture.
    let left = |column: usize| 1 + widths[..column].iter().map(|width| width + COLUMN_GAP).sum::<usize>();
    let top = |node: &Node| 1 + node.level * (NODE_HEIGHT + ROW_GAP);
    let edge = |from: &Node, to: &Node| {
        let (start, end) = (left(from.column) + widths[from.column], left(to.column));
        let (start_y, end_y) = (top(from) + NODE_HEIGHT / 2, top(to) + NODE_HEIGHT / 2);
        // It bends only in the last gap, and runs straight into the arrow's head.
        let (gap, bend, tip) = (end - COLUMN_GAP, end - COLUMN_GAP * 2 / 3, end - PADDING);
        format!("M{start} {start_y}H{gap}C{bend} {start_y} {bend} {end_y} {tip} {end_y}H{end}m-6 -4l6 4l-6 4")
    };
    let height = nodes.iter().map(top).max().unwrap_or(0) + NODE_HEIGHT + 1;
    html! {
        figure {
            svg width=((left(widths.len()) + 1).saturating_sub(COLUMN_GAP)) height=(height) role="img"
                aria-label="The modules. An arrow leads from a module to one that uses it." {
                @for node in &nodes { @for from in &node.edges { path d=(edge(&nodes[*from], node)) {} } }
                @for (node, row) in nodes.iter().zip(rows) {
                    @let readiness = row.outlook.readiness();
                    g class=(class(readiness)) transform={ "translate(" (left(node.column)) " " (top(node)) ")" } {
                        title { (row.remarks()) }
                        rect width=(widths[node.column]) height=(NODE_HEIGHT) rx="6" {}
                        text x=(PADDING) y="19" { (printable(&row.label)) }
                        text.state x=(PADDING) y="35" { (readiness.name()) }
                    }
                }
            }
        }
    }
}

/// The rows have dependencies first, so an edge to a later row closes a cycle and is left out.
fn layout(rows: &[Row]) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let direct = rows[..index].iter().positions(|other| row.module.dependencies.contains(&other.module.name));
        let direct = direct.collect_vec();
        let mut reached: BTreeSet<usize> = direct.iter().flat_map(|row| &nodes[*row].reached).copied().collect();
        let edges = direct.iter().copied().filter(|row| !reached.contains(row)).collect();
        reached.extend(&direct);
        let column = direct.iter().map(|row| nodes[*row].column + 1).max().unwrap_or(0);
        let level = nodes.iter().filter(|node| node.column == column).count();
        nodes.push(Node { column, level, edges, reached });
    }
    nodes
}
