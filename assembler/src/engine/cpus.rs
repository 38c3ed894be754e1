//! Choosing the CPU and the syntax, by the settings and by the `CPU` directive.

use super::Evaluator;
use super::tape::StepKind;
use crate::Options;
use crate::cpu::{self, Cpu, NoCpu, Request};
use crate::diagnostic::{Diagnostic, Fault, Result, WARNINGS, WarningPolicy, nearest};
use crate::expr::Expr;
use crate::parse::{Core, Dialect, Host};
use crate::source::Loader;
use crate::syntax::Syntax;

fn core(cpu: Box<dyn Cpu>, requested_as: &str) -> Core {
    Core { description: cpu.description(), cpu, requested_as: requested_as.into() }
}

/// The syntax, and the core that is in force before any `CPU` directive.
pub(super) fn first_core(
    options: &Options,
    loader: &mut Loader,
) -> Result<(&'static Dialect, Core), Vec<Diagnostic>> {
    let mut syntax = options.syntax.unwrap_or(Syntax::NATIVE);
    let suited = |dialect: &'static Dialect, mut core: Core| match dialect.for_cpu {
        Some(for_cpu) => match for_cpu(&mut *core.cpu) {
            Ok(dialect) => Ok((dialect, core)),
            Err(why) => Err(vec![Diagnostic::error(why)]),
        },
        None => Ok((dialect, core)),
    };
    let Some(name) = &options.cpu else {
        return suited(syntax.0, core(Box::new(NoCpu), ""));
    };
    if options.syntax.is_none()
        && let Some(own) = cpu::own_syntax(name)
    {
        syntax = own.parse::<Syntax>().map_err(|why| vec![Diagnostic::error(why.to_string())])?;
    }
    let request =
        Request { name, named_in: None, habits: syntax.0.cpu_tags, plugins: &options.plugins };
    suited(syntax.0, core(cpu::load(request, loader)?, name))
}

impl Evaluator<'_, '_> {
    pub fn choose_cpu(&mut self, name: Expr) -> Result<()> {
        let value = self.value(name)?;
        let index = self.load_core(self.string(&value, name.span)?, name)?;
        let has_bytes = self.has_bytes();
        let (current, chosen) =
            (&self.context.cores[self.context.core], &self.context.cores[index]);
        let is_first = !has_bytes && self.context.core == 0;
        // A setting may name a variant of the CPU that the source was written for.
        if is_first
            && self.dialect.visible_passes
            && current.description.extends.contains(&chosen.description.name)
        {
            return Ok(());
        }
        let (old, new) = (current.description.unit_bits, chosen.description.unit_bits);
        if old != new && has_bytes {
            let message = format!("one image cannot hold both {old}-bit and {new}-bit words");
            return Err(self.give_up(Fault::new(name.span, message)));
        }
        if !has_bytes {
            self.image_core = index;
        }
        self.spend(1_000 + self.context.macros.len() * 8)?;
        self.context.switch_core(index);
        self.layout.set_cpu(self.context.description());
        self.layout.out.is_entry = true;
        self.record(StepKind::Cpu(index as u32));
        Ok(())
    }

    fn load_core(&mut self, name: &str, expr: Expr) -> Result<usize> {
        let cores = &self.context.cores;
        if let Some(index) =
            cores.iter().position(|core| core.requested_as.eq_ignore_ascii_case(name))
        {
            return Ok(index);
        }
        self.spend(200_000)?;
        let named_in = self.path_of(expr.span);
        let request = Request {
            name,
            named_in: Some(&named_in),
            habits: self.dialect.cpu_tags,
            plugins: &self.options.plugins,
        };
        let mut loaded = match cpu::load(request, self.loader) {
            Ok(cpu) => core(cpu, name),
            Err(error) => {
                let mut diagnostics = Vec::from(error);
                let last =
                    diagnostics.pop().unwrap_or_else(|| Diagnostic::error("cannot load the CPU"));
                if !self.may_take_another_way() {
                    diagnostics.into_iter().for_each(|it| self.messages.add_unplaced(it));
                }
                return Err(self.give_up(Fault::from(expr.span, last)));
            }
        };
        // Another name for a CPU that is in use must share its state.
        let cores = &mut self.context.cores;
        Ok(cores.iter().position(|core| core.description == loaded.description).unwrap_or_else(
            || {
                loaded.cpu.begin_pass();
                cores.push(loaded);
                cores.len() - 1
            },
        ))
    }

    /// Reports settings that no source could make right.
    pub fn check_settings(&mut self) {
        for (name, _) in &self.options.defines {
            if let Some(diagnostic) = self.bad_define(name) {
                self.messages.add_unplaced(diagnostic);
            }
        }
    }

    /// Reports settings that do not suit the CPUs that the source turned out to use.
    pub fn check_settings_for_cpu(&mut self) {
        let bits = self.context.cores[self.image_core].description.unit_bits;
        if let Some(fill) = self.options.fill.filter(|fill| bits < 32 && fill >> bits != 0) {
            let message =
                format!("`fill` is {fill} (${fill:X}), which does not fit in {bits} bits");
            self.messages.add_unplaced(Diagnostic::error(message));
        }
        let WarningPolicy { allow, deny } = &self.options.warnings;
        if allow.is_empty() && deny.is_empty() {
            return;
        }
        let of_cpus: Vec<String> =
            self.context.cores.iter().flat_map(|it| it.description.warnings.clone()).collect();
        let own = WARNINGS.iter().map(|it| it.0).chain([WarningPolicy::ALL]);
        let known: Vec<&str> =
            own.map(|it| it as &str).chain(of_cpus.iter().map(String::as_str)).collect();
        for name in allow
            .iter()
            .chain(deny)
            .filter(|name| !known.iter().any(|it| it.eq_ignore_ascii_case(name)))
        {
            // Only a warning: a manifest's default may name a warning of another image's CPU.
            let unknown = Diagnostic::warning(
                "unknown-warning",
                format!("there is no warning called `{name}`"),
            );
            let unknown = match nearest(name, known.iter().copied()) {
                Some(near) => unknown.help(format!("did you mean `{near}`?")),
                None => unknown.note(format!("there are {}", known.join(", "))),
            };
            self.add_unplaced_warning(unknown);
        }
    }
}
