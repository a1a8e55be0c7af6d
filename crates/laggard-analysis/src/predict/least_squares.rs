//! Generalised least squares for a handful of points and terms.

/// The lower Cholesky factor of a symmetric matrix, if that is positive definite.
pub struct Cholesky(Vec<Vec<f64>>);

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Cholesky {
    pub fn of(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(size);
        for i in 0..size {
            let mut row = Self::forward(&rows, (0..i).map(|j| entry(i, j)));
            let rest = entry(i, i) - dot(&row, &row);
            row.push((rest > 1e-12 * entry(i, i)).then(|| rest.sqrt())?);
            rows.push(row);
        }
        Some(Self(rows))
    }

    fn forward(rows: &[Vec<f64>], values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solved = Vec::with_capacity(rows.len() + 1);
        for (at, (row, value)) in rows.iter().zip(values).enumerate() {
            solved.push((value - dot(row, &solved)) / row[at]);
        }
        solved
    }

    /// Turns values with this covariance into independent ones of variance 1.
    pub fn whiten(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        Self::forward(&self.0, values)
    }

    fn solve(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solved = self.whiten(values);
        for i in (0..solved.len()).rev() {
            let known: f64 = (i + 1..solved.len()).map(|j| self.0[j][i] * solved[j]).sum();
            solved[i] = (solved[i] - known) / self.0[i][i];
        }
        solved
    }
}

/// The coefficients of `columns` that come closest to `target`, and the sum of squares left.
pub fn fit(columns: &[&[f64]], target: &[f64]) -> Option<(Vec<f64>, f64)> {
    let normal = Cholesky::of(columns.len(), |i, j| dot(columns[i], columns[j]))?;
    let coefficients = normal.solve(columns.iter().map(|column| dot(column, target)));
    let fitted = |at: usize| columns.iter().zip(&coefficients).map(|(column, factor)| column[at] * factor).sum::<f64>();
    let left = target.iter().enumerate().map(|(at, value)| (value - fitted(at)).powi(2)).sum();
    Some((coefficients, left))
}
