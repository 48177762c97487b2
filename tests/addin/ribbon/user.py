"""Someone at the stand-in Excel, who clicks the tab's buttons and fills in the real form."""

from xml.etree.ElementTree import fromstring

from pyopenvba.apps.excel import Application
from pyopenvba.interpreter._inventory import member_exists
from pyopenvba.interpreter._values import EMPTY, VBAInt

from sheetfit.addin.building.xlam import FORM
from sheetfit.addin.ribbon import macros, tab
from tests.addin.live.stand_in import Excel, Part, vba_source

# From the documentation of Microsoft Forms, which pyOpenVBA does not hold.
_CONSTANTS = """
Public Const fmScrollBarsNone = 0
Public Const fmMatchEntryNone = 2
Public Const fmScrollBarsVertical = 2
Public Const fmStyleDropDownList = 2
Public Const fmMultiSelectMulti = 1
Public Const fmListStyleOption = 1
Public Sub Unload(form)
End Sub
Public Sub SheetfitRun(macro As String, argument As String)
    Application.DDEExecute macro, argument
End Sub
"""


class Control(Part):
    def __init__(self, kind, name):
        super().__init__(kind, name=name, text="", tag="", font=Part("Font"))
        self.items, self.ticked = [], set()
        self.held |= {
            "move": lambda *box: self.held.update(box=box),
            "additem": self.items.append,
            "list": self.items.__getitem__,
            "listcount": lambda: VBAInt(len(self.items), "Long"),
            "selected": lambda index: index in self.ticked,
        }

    def check(self, name):
        assert any(member_exists(each, name, "msforms") for each in (self.vba_type_name, "Control"))

    def vba_set(self, name, value, args=(), named=None, *, by_ref=False):
        if name == "Selected":
            self.ticked.add(args[0])
        elif name == "ListIndex":
            self.held["text"] = self.items[value]
        else:
            super().vba_set(name, value)

    @property
    def value(self):
        if self.vba_type_name == "ListBox":
            return [self.items[each] for each in sorted(self.ticked)]
        return self["value" if self.vba_type_name == "CheckBox" else "text"]

    def enter(self, value):
        if self.vba_type_name == "ListBox":
            self.ticked = set(map(self.items.index, value))
        elif "style" in self.held:
            self.vba_set("ListIndex", self.items.index(value))
        else:
            self.held["value" if self.vba_type_name == "CheckBox" else "text"] = value


class Controls(Part):
    def __init__(self, controls):
        self.controls = controls
        super().__init__("Controls", add=self._add, count=lambda: VBAInt(len(controls), "Long"))

    def check(self, name):
        assert name in ("Add", "Count")

    def _add(self, prog_id, name, _):
        assert name not in self.controls
        self.controls[name] = Control(prog_id.split(".")[1], name)
        return self.controls[name]

    def vba_iterate(self):
        return iter(self.controls.values())


class Dialog(Part):
    def __init__(self, user):
        names = ("OkButton", "CancelButton", "DataButton", "MoreButton")
        self.user, self.controls = user, {name: Control("CommandButton", name) for name in names}
        super().__init__(FORM, width=240, height=180)
        self.held |= {name.lower(): control for name, control in self.controls.items()}
        self.held |= {
            "controls": lambda name=None: self.controls[name] if name else Controls(self.controls),
            "insidewidth": lambda: self["Width"] - 12,
            "insideheight": lambda: self["Height"] - 29,
            "show": lambda: user.meet(self),
            "hide": lambda: EMPTY,
        }

    def check(self, name):
        of_vba = name in ("Show", "Hide", "Width", "Height") or name.endswith("Button")
        assert of_vba or member_exists("UserForm", name, "msforms"), name

    def vba_member(self, name):
        return name.endswith("button") or None

    def vba_get(self, name, args=(), named=None):
        if self.vba_document.public(name):
            return self.vba_document.vba_get(name, args, named)
        return super().vba_get(
            name.title().replace("button", "Button") if name.islower() else name, args
        )

    def field(self, name):
        return self.controls[f"input_{name}"]

    def press(self, button):
        self.vba_document.vba_get(f"{button}Button_Click")

    @property
    def text(self):
        labels = (each for each in self.controls.values() if each.vba_type_name == "Label")
        return "\n".join(each["caption"] for each in labels)


class User(Excel):
    def __init__(self, monkeypatch, path=None, *, mac=False):
        super().__init__(monkeypatch, path, mac=mac)
        self.shown, self._steps, self._picked = [], [], False
        self.app.add_module(_CONSTANTS, name="Outside")
        self.app.add_module(vba_source(f"{FORM}.frm"), name=FORM, kind="class")
        # Any member will do as the way out to Python.
        self.add(Application, "DDEExecute", lambda _, *texts: macros.run(*texts), 2)
        self.add(Application, "InputBox", lambda *_: self._picked, ("Prompt", "Title", "Type"))
        interpreter, create = self.app.interpreter, self.app.interpreter.create

        def new(kind):
            if kind != FORM:
                return create(kind)
            dialog = Dialog(self)
            interpreter.bind_document(kind, dialog)
            return dialog

        interpreter.create = new

    def click(self, label, *steps):
        """Each step fills in one showing of the dialog, and presses OK; then Cancel is pressed."""
        (button,) = (
            each
            for each in fromstring(tab.ribbon_xml()).iterfind(".//{*}button")
            if each.get("label") == label
        )
        self._steps = list(steps)
        control = Control("Control", "")  # Of an IRibbonControl, only Tag is used.
        control.held["tag"] = button.get("tag", "")
        self.app.run(button.get("onAction"), control)
        while self.timers:
            self.run(self.timers.pop())
        assert not self._steps, self.messages
        return self.shown[-1] if self.shown else None

    def meet(self, dialog):
        self.shown.append(dialog)
        if not self._steps:
            return dialog.press("Cancel")
        step = dict(self._steps.pop(0))
        selecting = "select" in step
        if selecting:
            address = step.pop("select")
            self._picked = address and self.app.application.vba_get("Range", [address])
        for name, value in step.items():
            dialog.field(name).enter(value)
        return dialog.press("Data" if selecting else "Ok")

    def select(self, address):
        self.do(f'Application.Goto Range("{address}")')

    @property
    def messages(self):
        return [prompt for _, prompt, _, _ in self.app.dialogs]
