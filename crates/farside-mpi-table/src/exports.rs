//! Writes the Rust that `libmpi_abi` includes.

use crate::parse::twins;
use crate::{Constant, Function, Parameter};

/// The entries that have a namesake in `window::shortcut`.
const SHORTCUTS: [&str; 6] = [
    "put",
    "get",
    "fetch_and_op",
    "win_flush",
    "win_lock",
    "win_unlock",
];

/// Every constant, without `MPI_`, and the name of each error class.
pub fn constants() -> String {
    let (mut code, mut classes) = (String::new(), String::new());
    for section in crate::constants() {
        for Constant { name, value } in section.rows {
            // Only MPI_2INT needs this.
            let rust_name = name.replace("2INT", "TWO_INT");
            code += &match section.label {
                "int" => format!("pub const {name}: c_int = {value};\n"),
                pointer if pointer.ends_with('*') => {
                    format!("pub const {name}: usize = {value};\n")
                }
                _ => format!("pub const {rust_name}: Handle = Handle({value});\n"),
            };
            if section.title == "Error classes" {
                classes += &format!("({name}, \"MPI_{name}\"),");
            }
        }
    }
    code + &format!("pub const CLASSES: &[(c_int, &str)] = &[{classes}];\n")
}

/// Every exported function.
pub fn functions() -> String {
    let (mut code, mut inner) = (String::new(), String::new());
    let mut export = |names: Vec<String>, rest: String| {
        for name in names {
            code += &format!("#[unsafe(no_mangle)] unsafe extern \"C\" fn {name}{rest}\n");
        }
    };
    for section in crate::functions() {
        for function in section.rows {
            let (signature, body) = definition(section.label, &function);
            let name = &function.name;
            let arguments: Vec<_> = function.parameters().map(|p| p.name).collect();
            let arguments = arguments.join(", ");
            // While calls are observed, the exports jump to this.
            inner += &format!(
                "#[cold] #[inline(never)] extern \"C\" fn observed_{name}{signature} \
                 {{ let _call = c_call!(@enter {name:?}); {body} }}\n"
            );
            let mut body = format!("if is_on() {{ return observed_{name}({arguments}); }} {body}");
            let entry = &function.entry;
            if SHORTCUTS.iter().any(|shortcut| shortcut == entry) {
                inner += &format!(
                    "#[inline(never)] extern \"C\" fn general_{name}{signature} {{ {body} }}\n"
                );
                body = format!(
                    "match crate::window::shortcut::{entry}({arguments}) {{ Some(()) => 0, None => general_{name}({arguments}) }}"
                );
            }
            export(function.names(), format!("{signature} {{ {body} }}"));
        }
    }
    for (name, place) in crate::unsupported() {
        // Every parameter of theirs takes one integer register or stack slot.
        let (parameters, comm) = match place {
            Some(place) => ("_: usize, ".repeat(place) + "comm: Handle", "comm"),
            None => (String::new(), "COMM_SELF"),
        };
        let body = match name.starts_with("MPI_T_") {
            true => "TOOLS_NOT_SUPPORTED".to_owned(),
            false => format!("unsupported({name:?}, {comm})"),
        };
        export(
            twins(&name),
            format!("({parameters}) -> c_int {{ {body} }}"),
        );
    }
    code + &inner
}

/// The parameters with the result's type, and the body.
fn definition(module: &str, function: &Function) -> (String, String) {
    let list = |item: fn(Parameter<'_>) -> String| {
        let items: Vec<_> = function.parameters().map(item).collect();
        items.join(", ")
    };
    let parameters = list(|parameter| format!("{}: {}", parameter.name, rust_type(&parameter)));
    let arguments = list(|parameter| parameter.name.to_owned());
    let call = format!("crate::{module}::{}({arguments})", function.entry);
    if let Some(result) = function.result {
        return (format!("({parameters}) -> {}", rust_base(result)), call);
    }
    // Errors go to the handler of the call's window, or else of its communicator.
    let named = |base| {
        function
            .parameters()
            .find(|p| p.base == base && p.depth == 0)
    };
    let object = named("MPI_Win").or_else(|| named("MPI_Comm"));
    let body = format!(
        "match {call} {{ Ok(()) => 0, Err(fault) => raise(fault, {:?}, {}) }}",
        function.name,
        object.map_or("COMM_SELF", |object| object.name),
    );
    (format!("({parameters}) -> c_int"), body)
}

fn rust_type(parameter: &Parameter<'_>) -> String {
    if parameter.base.contains("_function") {
        return "Callback".to_owned();
    }
    let base = rust_base(parameter.base);
    match parameter.depth {
        0 => base.to_owned(),
        1 if parameter.base == "void" => "Address".to_owned(),
        1 if parameter.is_const => format!("In<{base}>"),
        1 => format!("Out<{base}>"),
        _ => "Address".to_owned(),
    }
}

fn rust_base(c_type: &str) -> &'static str {
    match c_type {
        "char" => "u8",
        "int" => "c_int",
        "double" => "f64",
        "MPI_Aint" => "isize",
        "MPI_Count" => "i64",
        "MPI_Status" => "Status",
        _ => "Handle",
    }
}
