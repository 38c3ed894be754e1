//! Ways to load a table and to read it backwards.

use romsmith::cpu::Request;
use romsmith::cpu::table::Table;
use romsmith::output::Output;
use romsmith::source::{Encoding, Loader, MemoryFiles};
use romsmith_toolbox::{dis, read};

/// A built-in table, or one among `files`, as the native syntax sees it.
pub fn load_table(name: &str, files: &mut MemoryFiles) -> Result<Table, romsmith::Error> {
    let request = Request { name, named_in: None, habits: &["native"], plugins: &[] };
    Table::load(request, &mut Loader::new(files, &[], Encoding::UTF_8, u64::MAX))
}

/// The source of a raw image for a built-in CPU.
pub fn disassembly(cpu: &str, image: &[u8], org: u64) -> String {
    let table = &mut load_table(cpu, &mut MemoryFiles::default()).unwrap();
    dis::disassemble(&read::read(image, Output::Bin).unwrap(), table, Some(org)).unwrap()
}
