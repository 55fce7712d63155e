//! Finds what usvg would pass over in silence, and logs it for [`crate::flaws`].

use std::collections::HashSet;

use log::warn;
use resvg::usvg::roxmltree::{Document, Node};

use crate::Result;

const SVG: &str = "http://www.w3.org/2000/svg";

pub fn document(document: &Document) -> Result {
    let root = document.root_element().tag_name();
    if root.name() != "svg" {
        return Err(format!("the file is not an SVG: it begins with <{}>", root.name()).into());
    }
    if let Some(namespace) = root.namespace().filter(|namespace| *namespace != SVG) {
        return Err(format!("the SVG has xmlns=\"{namespace}\" in the place of \"{SVG}\"").into());
    }
    let ids = HashSet::from_iter(document.descendants().filter_map(|node| node.attribute("id")));
    for node in document.descendants() {
        if node.pi().is_some_and(|instruction| instruction.target == "xml-stylesheet") {
            warn!("a style sheet outside the file is not applied");
        }
        if node.tag_name().namespace().is_none_or(|namespace| namespace == SVG) {
            element(node, &ids);
        }
    }
    Ok(())
}

fn element(node: Node, ids: &HashSet<&str>) {
    match node.tag_name().name() {
        // A switch holds something else to draw in its place.
        "foreignObject" if node.parent().is_some_and(|parent| parent.has_tag_name("switch")) => {}
        "foreignObject" => warn!("the HTML in <foreignObject>, such as labels, is left out"),
        "flowRoot" => warn!("the text in <flowRoot> is left out"),
        "script" => warn!("its scripts are not run"),
        "animate" | "animateMotion" | "animateTransform" | "set" => {
            warn!("its animations are not played");
        }
        "style" => {
            let rules = String::from_iter(node.children().filter_map(|child| child.text()));
            for rule in ["@import", "@font-face"].into_iter().filter(|rule| rules.contains(rule)) {
                warn!("its {rule} rules are not applied");
            }
        }
        "use" => {
            let link = node.attributes().find(|attribute| attribute.name() == "href");
            let is_found = |link: &&str| link.strip_prefix('#').is_some_and(|id| ids.contains(id));
            if let Some(link) = link.map(|link| link.value()).filter(|link| !is_found(link)) {
                warn!("'{link}' is not in the file, and is left out");
            }
        }
        _ => {}
    }
}
