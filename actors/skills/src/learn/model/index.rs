//! TF-IDF vectors of the examples, and an inverted index over them.

use std::collections::HashMap;

use rayon::prelude::*;

use super::document::{Document, Term};

/// The heading's share of a similarity.
const HEAD_SHARE: f32 = 0.4;

/// Terms that no example has count towards its length and are then left out.
pub(super) struct Vector(Vec<(u32, f32)>);

pub(super) struct Index {
    /// Each term's number, which is its place in `postings`, and how many examples have it.
    terms: HashMap<Term, (u32, u32)>,
    postings: Vec<Vec<(u32, f32)>>,
    size: usize,
    pub vectors: Vec<Vector>,
}

impl Index {
    pub fn new(documents: &[&Document]) -> Self {
        let mut terms = HashMap::new();
        for (term, _) in documents.iter().flat_map(|document| document.head.iter().chain(&document.body)) {
            let next = terms.len() as u32;
            terms.entry(*term).or_insert((next, 0)).1 += 1;
        }
        let mut postings = vec![Vec::new(); terms.len()];
        let mut index = Self { terms, postings: Vec::new(), size: documents.len(), vectors: Vec::new() };
        let mut vectors: Vec<_> = documents.par_iter().map(|document| index.vector(document)).collect();
        for (example, vector) in (0..).zip(&vectors) {
            vector.0.iter().for_each(|&(term, weight)| postings[term as usize].push((example, weight)));
        }
        // A term that one example alone has makes it like no other example.
        vectors.iter_mut().for_each(|vector| vector.0.retain(|entry| postings[entry.0 as usize].len() > 1));
        (index.postings, index.vectors) = (postings, vectors);
        index
    }

    pub fn vector(&self, document: &Document) -> Vector {
        let mut vector = Vec::new();
        for (part, share) in [(&document.head, HEAD_SHARE), (&document.body, 1.0 - HEAD_SHARE)] {
            let (start, mut length) = (vector.len(), 0.0);
            for (term, count) in part {
                let known = self.terms.get(term);
                let holders = known.map_or(1, |known| known.1) as f32;
                let weight = (1.0 + count.ln()) * (1.0 + (self.size.max(1) as f32 / holders).ln());
                length += weight * weight;
                vector.extend(known.map(|known| (known.0, weight)));
            }
            vector.iter_mut().skip(start).for_each(|entry| entry.1 *= (share / length).sqrt());
        }
        Vector(vector)
    }

    /// The examples that share a term with `vector`, with their cosines, most similar first.
    pub fn ranking(&self, vector: &Vector) -> Vec<(usize, f32)> {
        let mut cosines = vec![0.0; self.size];
        for &(term, weight) in &vector.0 {
            for &(example, theirs) in &self.postings[term as usize] {
                cosines[example as usize] += weight * theirs;
            }
        }
        let mut ranking: Vec<_> = cosines.into_iter().enumerate().filter(|entry| entry.1 > 0.0).collect();
        ranking.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranking
    }

    /// The cosines of `examples` with each other.
    pub fn cosines(&self, examples: &[usize]) -> Vec<Vec<f32>> {
        let mut cosines = vec![vec![1.0; examples.len()]; examples.len()];
        let mut spread = vec![0.0; self.postings.len()];
        let terms =
            |example: usize| self.vectors[example].0.iter().map(|&(term, weight)| (term as usize, weight));
        for (i, &a) in examples.iter().enumerate() {
            terms(a).for_each(|(term, weight)| spread[term] = weight);
            for (j, &b) in examples.iter().enumerate().take(i) {
                let cosine = terms(b).map(|(term, weight)| weight * spread[term]).sum();
                (cosines[i][j], cosines[j][i]) = (cosine, cosine);
            }
            terms(a).for_each(|(term, _)| spread[term] = 0.0);
        }
        cosines
    }
}
