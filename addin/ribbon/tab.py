"""The tab's buttons, and its XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sheetfit.core.catalogue import ANALYSES, Analysis

_NAMESPACE = "http://schemas.microsoft.com/office/2006/01/customui"

# The analyses that have a button of their own, with its label and one of Office's icons.
BUTTONS = {
    "report": ("Regression", "ChartTrendline"),
    "vif": ("VIF", "TracePrecedents"),
    "dummies": ("Dummy coding", "ConvertTextToTable"),
    "anova": ("ANOVA", "AutoSum"),
    "compare": ("Compare models", "WhatIfAnalysisMenu"),
    "correlation": ("Correlation", "ChartTypeXYScatterInsertGallery"),
    "predict": ("Predict", "GoalSeek"),
}
_TOOLS = {
    "Refresh": ("Rebuild stale reports, and calculate the SF_ formulas afresh.", "RefreshAll"),
    "Help": ("Say what each button does.", "Help"),
}


def label_of(analysis: Analysis) -> str:
    if analysis.name in BUTTONS:
        return BUTTONS[analysis.name][0]
    taken = any(analysis.title == label for label, _ in BUTTONS.values())
    return analysis.name.replace("-", " ").capitalize() if taken else analysis.title


def ribbon_xml() -> str:
    root = Element("customUI", xmlns=_NAMESPACE)
    tabs = SubElement(SubElement(root, "ribbon"), "tabs")
    tab = SubElement(tabs, "tab", id="sheetfitTab", label="sheetfit")
    group = SubElement(tab, "group", id="sheetfitAnalyses", label="Analyses")
    for name, (_, icon) in BUTTONS.items():
        _add_analysis(group, ANALYSES[name], imageMso=icon, size="large")
    look = {"imageMso": "FunctionsStatisticalInsertGallery", "size": "large"}
    menu = SubElement(group, "menu", look, id="sheetfitMore", label="More")
    for name, analysis in ANALYSES.items():
        if name not in BUTTONS:
            _add_analysis(menu, analysis)
    group = SubElement(tab, "group", id="sheetfitTools", label="Tools")
    for label, (tip, icon) in _TOOLS.items():
        _add_button(
            group, label, label, tip, onAction=f"Sheetfit{label}", imageMso=icon, size="large"
        )
    indent(root)
    return tostring(root, encoding="unicode")


def _add_analysis(parent: Element, analysis: Analysis, **look: str) -> None:
    name, label = analysis.name, label_of(analysis)
    _add_button(parent, f"-{name}", label, analysis.help, onAction="SheetfitOpen", tag=name, **look)


def _add_button(parent: Element, key: str, label: str, tip: str, **more: str) -> None:
    shown = label.replace("&", "&&")  # One alone marks an access key.
    SubElement(
        parent, "button", more, id=f"sheetfit{key}", label=shown, screentip=label, supertip=tip
    )
