"""The VBA that is written from the catalogue: a wrapper for each function, and its help."""

from collections.abc import Iterable, Iterator

from sheetfit.addin.building.literals import vba_assignment
from sheetfit.core.worksheet import Function
from sheetfit.core.worksheet.function import in_vba


def wrappers(functions: Iterable[Function]) -> str:
    return "\n".join(line for each in functions for line in _wrapper(each))


def descriptions(functions: Iterable[Function]) -> str:
    """`DescribeFunctions`, which fills Insert Function. A procedure each keeps them small."""
    functions = list(functions)
    lines = ["Option Private Module", "", "Public Sub DescribeFunctions()"]
    lines += [f"    Describe{each.name}" for each in functions]
    lines += ["End Sub", ""]
    return "\n".join([*lines, *(line for each in functions for line in _description(each))])


def _wrapper(function: Function) -> Iterator[str]:
    names, declared, optional = [], [], False
    for argument in function.arguments:
        names.append(in_vba(argument.name))
        optional = optional or argument.optional  # In VBA, all after the first are optional too.
        declared.append(f"{'Optional ' * optional}{names[-1]} As Variant")
    listed = ", ".join(names)
    yield f"Public Function {function.name}({', '.join(declared)}) As Variant"
    if function.name == "SF_WHY":
        yield f"    SF_WHY = SheetfitWhy({listed})"
    else:
        yield f'    {function.name} = SheetfitCall("{function.name}", Array({listed}))'
    yield from ("End Function", "")


def _description(function: Function) -> Iterator[str]:
    body = [f"Dim summary As String, hints(1 To {len(function.arguments)}) As String"]
    body += vba_assignment("summary", function.help)
    for number, argument in enumerate(function.arguments, 1):
        body += vba_assignment(f"hints({number})", argument.help)
    body.append(
        f"""Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!{function.name}", """
        'Description:=summary, Category:="sheetfit", ArgumentDescriptions:=hints'
    )
    yield f"Private Sub Describe{function.name}()"
    yield from (f"    {line}" for line in body)
    yield from ("End Sub", "")
