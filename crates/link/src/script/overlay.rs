//! `OVERLAY`, which is short for outputs that have one address and are loaded one after another.

use super::{Assignment, Binary, Expression, Output, Parser, Separation, Statement, lexer::Word};
use base::Result;

fn query(function: &'static str, name: &str) -> Expression {
    Expression::Query(function, name.into())
}

/// `start` is `ADDR` or `LOADADDR`.
fn end(start: &'static str, name: &str) -> Expression {
    Binary::Add.of(query(start, name), query("SIZEOF", name))
}

fn assign(name: String, value: Expression) -> Statement {
    Statement::Assign(Assignment { is_provided: name != ".", is_hidden: false, name, value })
}

impl Parser<'_, '_> {
    pub(super) fn overlay(&mut self, list: &mut Vec<Statement>) -> Result<()> {
        let mut address = if self.rest().starts_with(':') { None } else { Some(self.expression()?) };
        self.expect(":")?;
        let is_separated = self.keyword("NOCROSSREFS");
        let mut load_address =
            if self.keyword("AT") { Some(self.bracketed(Self::expression)?) } else { None };
        self.expect("{")?;
        let mut outputs = Vec::new();
        while !self.eat("}") {
            let mut output =
                Output { name: self.word(Word::Name)?.into(), is_overlaid: true, ..Output::default() };
            self.expect("{")?;
            self.statements(true, &mut output.body)?;
            self.expect("}")?;
            self.placement(&mut output)?;
            self.eat(",");
            outputs.push(output);
        }
        let mut shared = Output::default();
        self.placement(&mut shared)?;
        let names: Vec<_> = outputs.iter().map(|it| it.name.clone()).collect();
        for mut output in outputs {
            output.address = address.replace(query("ADDR", &output.name));
            output.load_address = load_address.replace(end("LOADADDR", &output.name));
            (output.region, output.load_region) = (shared.region.clone(), shared.load_region.clone());
            if output.headers.is_empty() {
                output.headers.clone_from(&shared.headers);
            }
            if let Some(Statement::Fill(pattern)) = shared.body.first() {
                output.body.insert(0, Statement::Fill(pattern.clone()));
            }
            list.push(Statement::Output(Box::new(output)));
        }
        for name in &names {
            let plain = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "");
            list.push(assign(format!("__load_start_{plain}"), query("LOADADDR", name)));
            list.push(assign(format!("__load_stop_{plain}"), end("LOADADDR", name)));
            list.push(assign(".".into(), Binary::Max.of(Expression::Dot, end("ADDR", name))));
        }
        self.script.separations.extend(is_separated.then(|| Separation { from: names.clone(), to: names }));
        Ok(())
    }
}
