//! The Elo after each round, as a picture.

/// The axis runs from -800 to +800.
pub fn svg(elo: &[f64]) -> String {
    let y = |elo: f64| 190.0 - elo / 5.0;
    let x = |round: usize| 60.0 + 520.0 * round as f64 / elo.len() as f64;
    let points: String =
        (1..).zip(elo).map(|(round, &elo)| format!("{:.1},{:.1} ", x(round), y(elo))).collect();
    let grid = [-800.0, -400.0, 0.0, 400.0, 800.0].map(|level| {
        let y = y(level);
        format!(r#"<path d="M60 {y}H580" stroke="silver"/><text x="52" y="{y}" dy="4" text-anchor="end">{level:+}</text>"#)
    });
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 380" font-family="sans-serif" font-size="13">
<rect width="600" height="380" fill="white"/>{}
<text x="60" y="18">Elo against Mcts at 1,000 playouts</text><text x="580" y="370" text-anchor="end">round {}</text>
<marker id="dot" overflow="visible"><circle r="1.5" fill="teal"/></marker>
<polyline points="{points}" fill="none" stroke="teal" stroke-width="2" style="marker: url(#dot)"/>
</svg>
"#,
        grid.concat(),
        elo.len()
    )
}
