//! The nodes of a recorded search.

/// How much of a search to record. The search itself is not cut short, and the picture says what
/// was left out.
///
/// The default is 1,000 nodes at any depth. A least-cost tree keeps the nodes that were made
/// first. A minimax tree keeps whole plies, as many as fit, and a Monte Carlo tree the most
/// visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Recording {
    pub(super) max_nodes: usize,
    pub(super) max_depth: u32,
}

impl Recording {
    /// The default caps.
    pub const fn new() -> Self {
        Self { max_nodes: 1000, max_depth: u32::MAX }
    }

    /// Records at most so many nodes, but always the root. They do not count against a memory
    /// limit.
    pub const fn with_max_nodes(self, max_nodes: usize) -> Self {
        Self { max_nodes, ..self }
    }

    /// Records no node more than so many steps below the root.
    pub const fn with_max_depth(self, max_depth: u32) -> Self {
        Self { max_depth, ..self }
    }
}

impl Default for Recording {
    fn default() -> Self {
        Self::new()
    }
}

/// The tree that an engine really searched, from [`LeastCost::record`](crate::LeastCost::record),
/// [`Minimax::record`](crate::Minimax::record), or the `record` of a Monte Carlo search.
///
/// `Step` is the action or move, and `Note` is a [`PathNote`](crate::PathNote), a
/// [`GameNote`](crate::GameNote) or an [`MctsNote`](crate::MctsNote). Draw it with `diagram`, or
/// walk it:
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{Limits, Minimax, Recording};
///
/// let mut engine = Minimax::new(TicTacToe, OpenLines).with_depth(2);
/// let (_, tree) = engine.record(&Board::default(), &Limits::none(), Recording::new())?;
/// let values = tree.children_of(tree.root()).filter_map(|node| node.note().score());
/// assert!(values.map(|score| score.value()).eq([-1, -2, -1, -2, 1, -2, -1, -2, -1]));
/// assert!(tree.diagram().to_svg().starts_with("<svg"));
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<State, Step, Note> {
    pub(super) nodes: Vec<TreeNode<State, Step, Note>>,
    pub(super) left_out: u64,
    /// How the search ended, in words.
    pub(super) summary: String,
    /// Alpha and beta cuts, those among the nodes left out included; `None` without pruning.
    pub(super) cuts: Option<[u64; 2]>,
}

impl<State, Step, Note> Tree<State, Step, Note> {
    /// The node at which the search began.
    #[must_use]
    pub fn root(&self) -> &TreeNode<State, Step, Note> {
        &self.nodes[0]
    }

    /// The recorded nodes in the order in which they were made, the root first.
    #[must_use]
    pub fn nodes(&self) -> &[TreeNode<State, Step, Note>] {
        &self.nodes
    }

    /// The recorded children of a node of this tree, in the order in which they were made.
    pub fn children_of<'a>(
        &'a self,
        node: &'a TreeNode<State, Step, Note>,
    ) -> impl Iterator<Item = &'a TreeNode<State, Step, Note>> {
        node.children.iter().filter_map(|&child| self.nodes.get(child))
    }

    /// The parent of a node of this tree; the root has none.
    #[must_use]
    pub fn parent_of(
        &self,
        node: &TreeNode<State, Step, Note>,
    ) -> Option<&TreeNode<State, Step, Note>> {
        self.nodes.get(node.parent?)
    }

    /// How many nodes the search made that the [`Recording`] had no room for.
    #[must_use]
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    pub(super) fn new(state: State, note: Note) -> Self {
        let root = TreeNode {
            state,
            step: None,
            note,
            parent: None,
            children: Vec::new(),
            depth: 0,
            left_out: 0,
            is_chosen: true,
        };
        Self { nodes: vec![root], left_out: 0, summary: String::new(), cuts: None }
    }

    /// Adds a child if its parent is recorded and there is room, and gives its index.
    pub(super) fn add(
        &mut self,
        parent: Option<usize>,
        caps: Recording,
        child: impl FnOnce() -> (Step, State, Note),
    ) -> Option<usize> {
        let index = self.nodes.len();
        let above = parent.map(|parent| &mut self.nodes[parent]);
        match above {
            Some(above) if index < caps.max_nodes && above.depth < caps.max_depth => {
                let (step, state, note) = child();
                let depth = above.depth + 1;
                above.children.push(index);
                let step = Some(step);
                let children = Vec::new();
                self.nodes.push(TreeNode {
                    state,
                    step,
                    note,
                    parent,
                    children,
                    depth,
                    left_out: 0,
                    is_chosen: false,
                });
                Some(index)
            }
            _ => {
                self.left_out += 1;
                above?.left_out += 1;
                None
            }
        }
    }
}

/// One node of a [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeNode<State, Step, Note> {
    pub(super) state: State,
    pub(super) step: Option<Step>,
    pub(super) note: Note,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    pub(super) depth: u32,
    pub(super) left_out: u64,
    pub(super) is_chosen: bool,
}

impl<State, Step, Note> TreeNode<State, Step, Note> {
    /// The state or position.
    #[must_use]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The action or move that leads here; the root has none.
    #[must_use]
    pub fn step(&self) -> Option<&Step> {
        self.step.as_ref()
    }

    /// What the search made of the node.
    #[must_use]
    pub fn note(&self) -> &Note {
        &self.note
    }

    /// The steps from the root.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// How many of its children were made but not recorded.
    #[must_use]
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    /// Whether it lies on the solution's path, or on the line that the search chose.
    #[must_use]
    pub fn is_chosen(&self) -> bool {
        self.is_chosen
    }
}
