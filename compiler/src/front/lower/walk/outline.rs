//! Records lines, scopes and variables for a debugger. The code is the same without `-g`.

use super::Walker;
use crate::front::ast::{self, LocalId, ScopeId, StmtKind};
use crate::front::lower::emit::Storage;
use crate::front::program::Subject;
use crate::front::symbols::SymbolId;
use crate::ir::{self, Site, VariableStorage};
use crate::source::Loc;

impl Walker<'_, '_> {
    /// Says that the code which follows comes from `loc`.
    #[inline]
    pub(super) fn mark_line(&mut self, loc: Loc) {
        self.site.loc = loc;
        self.emit.ir.begin_statement(self.outline.is_some().then_some(self.site));
    }

    /// Returns to the place `outer`, after a scope that lies within an expression.
    pub(super) fn resume(&mut self, outer: Site) {
        self.site = outer;
        self.mark_line(outer.loc);
    }

    /// Enters the outermost scope of `function`, whose parameters have their storage.
    pub(super) fn outline_function(&mut self, function: SymbolId) {
        let Some(outline) = &mut self.outline else { return };
        let function = Some(self.emit.cx.subjects.add(Subject::Symbol(function)));
        outline.scopes.push(ir::Scope { from: self.site, function });
        self.site.scope = outline.scopes.len() as u32 - 1;
        for &parameter in &self.tree.parameters {
            self.outline_local(parameter, |_, declared| Subject::Parameter(declared));
        }
    }

    /// Enters a block's scope, whose locals have their storage. The block of a function shares its scope.
    pub(super) fn outline_block(&mut self, id: ScopeId) {
        let Some(outline) = &mut self.outline else { return };
        let (tree, size_t) = (self.tree, self.emit.types.size_t());
        let (locals, statics) = (&tree[tree[id].locals], &tree[tree[id].statics]);
        let is_outermost = matches!(tree.body.map(|body| tree[body].kind), Some(StmtKind::Block { scope, .. }) if scope == Some(id));
        if !is_outermost
            && (!statics.is_empty() || locals.iter().any(|&local| tree[local].name.is_some()))
        {
            outline.scopes.push(ir::Scope { from: self.site, function: None });
            self.site.scope = outline.scopes.len() as u32 - 1;
        }
        for &symbol in statics {
            self.outline_variable(Subject::Symbol(symbol), VariableStorage::Elsewhere);
        }
        for &local in
            locals.iter().filter(|&&local| tree[local].name.is_some() || tree[local].ty == size_t)
        {
            match self.converted_parameter(local) {
                Some(index) => self.outline_in_place_of(index, local),
                None => self.outline_local(local, Subject::Local),
            }
        }
    }

    /// Marks a statement, unless it has no code of its own or belongs to the prologue.
    #[inline]
    pub(super) fn mark_statement(&mut self, kind: StmtKind, loc: Loc) {
        match kind {
            StmtKind::Block { .. }
            | StmtKind::Label(_)
            | StmtKind::If { .. }
            | StmtKind::DoWhile { .. } => {}
            StmtKind::Assign { local, .. }
                if self.outline.is_some() && self.converted_parameter(local).is_some() => {}
            _ => self.mark_line(loc),
        }
    }

    /// The position of the old-style parameter that arrives promoted and is converted into `local`.
    fn converted_parameter(&self, local: LocalId) -> Option<usize> {
        let (tree, named) = (self.tree, self.tree[local]);
        // Such a local was made as a parameter, before the one that has taken its place.
        let replaces = |&hidden: &LocalId| {
            hidden.index() > local.index()
                && tree[hidden].name.is_none()
                && tree[hidden].loc == named.loc
        };
        tree.parameters
            .iter()
            .position(replaces)
            .filter(|_| named.name.is_some() && self.frame.inlined.is_none())
    }

    fn outline_in_place_of(&mut self, parameter: usize, local: LocalId) {
        self.outline_local(local, |_, declared| Subject::Parameter(declared));
        if let Some(outline) = &mut self.outline {
            outline.variables.swap_remove(parameter);
        }
    }

    fn outline_local(&mut self, local: LocalId, role: fn(LocalId, ast::Local) -> Subject) {
        let variable = *self.variable(local);
        let storage = match (variable.storage, variable.constant) {
            (_, Some(constant)) => {
                let bits = self.emit.ir.constant_value(ir::Type::I64, constant);
                bits.map_or(VariableStorage::Elsewhere, VariableStorage::Constant)
            }
            (Some(Storage::Direct(slot)), _) => VariableStorage::Slot(slot),
            (Some(Storage::Indirect(slot)), _) => VariableStorage::BehindSlot(slot),
            (None, _) => VariableStorage::Elsewhere,
        };
        self.outline_variable(role(local, self.tree[local]), storage);
    }

    fn outline_variable(&mut self, subject: Subject, storage: VariableStorage) {
        let Some(outline) = &mut self.outline else { return };
        let subject = self.emit.cx.subjects.add(subject);
        outline.variables.push(ir::Variable { subject, scope: self.site.scope, storage });
    }
}
