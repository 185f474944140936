//! A shell command under construction, into which paths go as text whatever quotes are open.

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Single,
    Double,
    Parenthesis,
    Backslash,
}

#[derive(Default)]
pub struct CommandText {
    pub text: String,
    open: Vec<Open>,
}

impl CommandText {
    /// Appends what the test's author wrote.
    pub fn syntax(&mut self, piece: &str) {
        for character in piece.chars() {
            match (self.open.last(), character) {
                (Some(Open::Backslash), _)
                | (Some(Open::Single), '\'')
                | (Some(Open::Double), '"')
                | (Some(Open::Parenthesis), ')') => _ = self.open.pop(),
                (Some(Open::Single), _) => {}
                (_, '\\') => self.open.push(Open::Backslash),
                (Some(Open::Double), '(') if self.text.ends_with('$') => self.open.push(Open::Parenthesis),
                (Some(Open::Double), _) => {}
                (_, '\'') => self.open.push(Open::Single),
                (_, '"') => self.open.push(Open::Double),
                (_, '(') => self.open.push(Open::Parenthesis),
                _ => {}
            }
            self.text.push(character);
        }
    }

    /// Appends `path` so that the shell reads exactly that.
    pub fn literal(&mut self, path: &str) {
        let quoted = shell_words::quote(path);
        match self.open.last() {
            _ if quoted == path => self.syntax(path),
            Some(Open::Single) => self.syntax(&format!("'{quoted}'")),
            Some(Open::Double) => self.syntax(&format!("\"{quoted}\"")),
            _ => self.syntax(&quoted),
        }
    }
}
