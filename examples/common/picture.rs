//! `--tree FILE`: where a picture of the search goes, and in which format.

use std::path::PathBuf;

use spielbaum::Diagram;

use super::cli::Fallible;
use crate::say;

#[derive(Clone)]
pub enum Picture {
    Terminal,
    File(PathBuf, fn(&Diagram) -> String),
}

impl Picture {
    pub fn parse(name: &str) -> Result<Self, &'static str> {
        let render = match name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).as_deref()
        {
            _ if name == "-" => return Ok(Self::Terminal),
            Some("txt") => Diagram::to_text,
            Some("dot") => Diagram::to_dot,
            Some("svg") => Diagram::to_svg,
            _ => {
                return Err(
                    "expected a file that ends in .txt, .dot or .svg, or - for the terminal",
                );
            }
        };
        Ok(Self::File(name.into(), render))
    }

    /// Refuses to mix a picture into JSON, which programs read.
    pub fn check(picture: Option<&Self>, is_json: bool) -> Fallible {
        match picture {
            Some(Self::Terminal) if is_json => Err("with --json, --tree needs a file".into()),
            _ => Ok(()),
        }
    }

    pub fn draw(&self, diagram: &Diagram) -> Fallible {
        match self {
            Self::Terminal => say!("{diagram}"),
            Self::File(path, render) => {
                std::fs::write(path, render(diagram))
                    .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            }
        }
        Ok(())
    }
}
