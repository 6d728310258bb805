//! The network: a policy and a value from one stack of layers.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use candle_core::{D, DType, Device, Module, Tensor, Var, safetensors};
use candle_nn::ops::{log_softmax, softmax_last_dim};
use candle_nn::{Linear, VarBuilder, VarMap, linear};
use spielbaum::{Puct, PuctLeaf};

use crate::game::{Board, ConnectFour, INPUTS, MOVES};

const WIDTH: usize = 128;
const DEVICE: &Device = &Device::Cpu;

pub type Leaf = PuctLeaf<Board, usize>;

/// What self-play found in one position, from the side to move.
#[derive(Clone, Copy)]
pub struct Example {
    pub board: Board,
    pub policy: [f32; MOVES],
    pub value: f32,
}

pub struct Network {
    weights: VarMap,
    hidden: [Linear; 3],
    output: Linear,
    /// After each round so far. It is saved with the weights, so that the two always agree.
    pub elo: Vec<f64>,
}

impl Network {
    pub fn untrained() -> Result<Self> {
        let weights = VarMap::new();
        let builder = VarBuilder::from_varmap(&weights, DType::F32, DEVICE);
        let layer = |name: &str, inputs, outputs| linear(inputs, outputs, builder.pp(name));
        let hidden = [
            layer("first", INPUTS, WIDTH)?,
            layer("second", WIDTH, WIDTH)?,
            layer("third", WIDTH, WIDTH)?,
        ];
        let output = layer("output", WIDTH, MOVES + 1)?;
        Ok(Self { weights, hidden, output, elo: Vec::new() })
    }

    pub fn load(file: &Path) -> Result<Self> {
        let mut network = Self::untrained()?;
        let mut read = || -> Result<()> {
            let mut tensors = safetensors::load(file, DEVICE)?;
            network.elo = tensors.remove("elo").context("it has no Elo curve")?.to_vec1()?;
            Ok(network.weights.load(file)?)
        };
        read().with_context(|| format!("cannot read the weights in {}", file.display()))?;
        Ok(network)
    }

    /// Writes beside the file and then renames, so that Ctrl-C never leaves half of one.
    pub fn save(&self, file: &Path) -> Result<()> {
        let weights = self.weights.data().lock().expect("no thread has panicked");
        let mut tensors: std::collections::HashMap<_, _> =
            weights.iter().map(|(name, var)| (name.as_str(), var.as_tensor().clone())).collect();
        tensors.insert("elo", Tensor::new(self.elo.as_slice(), DEVICE)?);
        let draft = file.with_extension("draft");
        safetensors::save(&tensors, &draft)?;
        File::options().write(true).open(&draft)?.sync_all()?;
        Ok(fs::rename(draft, file)?)
    }

    pub fn variables(&self) -> Vec<Var> {
        self.weights.all_vars()
    }

    /// For each board, the logits of the moves, and the value from the side to move.
    fn forward(&self, boards: impl Iterator<Item = Board>) -> Result<(Tensor, Tensor)> {
        let inputs: Vec<f32> = boards.flat_map(|board| board.inputs()).collect();
        let count = inputs.len() / INPUTS;
        let inputs = Tensor::from_vec(inputs, (count, INPUTS), DEVICE)?;
        let hidden =
            self.hidden.iter().try_fold(inputs, |values, layer| layer.forward(&values)?.relu())?;
        let outputs = self.output.forward(&hidden)?;
        Ok((
            outputs.narrow(1, 0, MOVES)?.contiguous()?,
            outputs.narrow(1, MOVES, 1)?.flatten_all()?.tanh()?,
        ))
    }

    /// The cross-entropy of the policy, plus the squared error of the value.
    pub fn loss(&self, batch: &[Example]) -> Result<Tensor> {
        let (logits, values) = self.forward(batch.iter().map(|example| example.board))?;
        let policies = Tensor::from_iter(batch.iter().flat_map(|example| example.policy), DEVICE)?
            .reshape(logits.shape())?;
        let results = Tensor::from_iter(batch.iter().map(|example| example.value), DEVICE)?;
        let entropy = (log_softmax(&logits, D::Minus1)? * policies)?.sum(1)?.mean_all()?.neg()?;
        Ok((entropy + (values - results)?.sqr()?.mean_all()?)?)
    }

    /// A search that asks this network about eight positions at a time.
    pub fn engine(&self) -> Puct<ConnectFour, impl FnMut(&mut [Leaf])> {
        let judge = |leaves: &mut [Leaf]| self.judge(leaves).expect("the layers' shapes fit");
        Puct::new(ConnectFour, judge).with_batch_size(8)
    }

    fn judge(&self, leaves: &mut [Leaf]) -> Result<()> {
        let (logits, values) = self.forward(leaves.iter().map(|leaf| *leaf.state()))?;
        let priors: Vec<f32> = softmax_last_dim(&logits)?.flatten_all()?.to_vec1()?;
        for ((leaf, priors), value) in
            leaves.iter_mut().zip(priors.chunks(MOVES)).zip(values.to_vec1::<f32>()?)
        {
            leaf.set_value((value * leaf.state().sign()).into());
            for index in 0..leaf.moves().len() {
                leaf.set_prior(index, priors[leaf.moves()[index]]);
            }
        }
        Ok(())
    }
}
