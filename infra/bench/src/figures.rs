//! What the trials measured, as one table.

struct Figure {
    name: String,
    value: f64,
    budget: Option<f64>,
}

/// Every trial notes the same figures in the same order.
#[derive(Default)]
pub struct Figures(Vec<Figure>);

impl Figures {
    pub fn note(&mut self, name: impl Into<String>, value: f64) {
        self.0.push(Figure { name: name.into(), value, budget: None });
    }

    pub fn record(&mut self, name: impl Into<String>, value: f64, budget: Option<f64>) {
        self.0.push(Figure { name: name.into(), value, budget });
    }

    pub fn over_budget(&self) -> impl Iterator<Item = &str> {
        let over = self.0.iter().filter(|it| it.budget.is_some_and(|budget| it.value > budget));
        over.map(|figure| figure.name.as_str())
    }
}

/// Renders a column for each trial, headed by its size.
pub fn table(size: &str, trials: &[(u32, Figures)]) -> String {
    let sizes = trials.iter().map(|(size, _)| size.to_string()).collect();
    let mut lines = vec![(size, sizes, "Budget".to_owned())];
    lines.push(("---", vec!["---:".to_owned(); trials.len()], "---:".to_owned()));
    for (nth, figure) in trials.iter().take(1).flat_map(|(_, first)| first.0.iter().enumerate()) {
        let values = trials.iter().filter_map(|(_, figures)| figures.0.get(nth));
        let digits = |value: f64| if value < 1.0 { 3 } else { usize::from(value < 1_000.0) };
        let values = values.map(|it| format!("{:.*}", digits(it.value), it.value)).collect();
        lines.push((
            &figure.name,
            values,
            figure.budget.map(|it| it.to_string()).unwrap_or_default(),
        ));
    }
    let has_budgets = lines.iter().skip(2).any(|(.., budget)| !budget.is_empty());
    let width = lines.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0);
    let mut table = String::new();
    for (name, values, budget) in lines {
        let cells: String = values
            .iter()
            .chain(has_budgets.then_some(&budget))
            .map(|it| format!(" {it:>8} |"))
            .collect();
        table += &format!("| {name:width$} |{cells}\n");
    }
    table
}
