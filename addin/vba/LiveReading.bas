Attribute VB_Name = "LiveReading"
' All that sheetfit.addin.live.book needs to know of a workbook besides its cells' values.
Option Explicit
Option Private Module

Public Sub DescribeBook(ByVal book As Workbook)
    Dim tabbed As Object, sheet As Worksheet, table As ListObject, heading As ListColumn, defined As Name
    Say "book", book.Date1904, book.ProtectStructure, book.Excel8CompatibilityMode
    For Each tabbed In book.Sheets
        Say "tab", tabbed.Name
    Next tabbed
    For Each sheet In book.Worksheets
        Say "sheet", sheet.Name
        For Each table In sheet.ListObjects
            Say "table", table.Name, sheet.Name, table.Range.Address, table.ShowHeaders, table.ShowTotals
            For Each heading In table.ListColumns
                Say "heading", table.Name, heading.Name
            Next heading
        Next table
    Next sheet
    For Each defined In book.Names
        DescribeName defined
    Next defined
    If TypeName(book.ActiveSheet) = "Worksheet" Then DescribeSelection book.Windows(1).RangeSelection
End Sub

Private Sub DescribeName(ByVal defined As Name)
    On Error Resume Next ' Some names that Excel keeps for itself cannot be read.
    Say "name", defined.Name, defined.RefersTo
End Sub

Private Sub DescribeSelection(ByVal chosen As Range)
    Dim part As Range
    For Each part In chosen.Areas
        Say "selected", part.Worksheet.Name, part.Address
    Next part
End Sub

' Where each column ends, and its dates and errors, down to row `limit` at most.
Public Sub SurveySheet(ByVal sheet As Worksheet, ByVal limit As Long)
    Dim used As Range, column As Long, bottom As Long, last As Long, lowest As Long
    Set used = sheet.UsedRange
    bottom = used.Row + used.Rows.Count - 1
    Say "used", bottom
    If bottom > limit Then bottom = limit
    For column = used.Column To used.Column + used.Columns.Count - 1
        last = LastFilled(sheet, column, bottom)
        If last > 0 Then
            Say "column", column, last
            SurveyCells sheet, column, 1, last
            If last > lowest Then lowest = last
        End If
    Next column
    If lowest > 0 Then SurveyRows sheet, lowest
End Sub

' By halving, since End(xlUp) and Find pass over filtered rows.
Private Function LastFilled(ByVal sheet As Worksheet, ByVal column As Long, ByVal bottom As Long) As Long
    Dim probe As Long, filled As Long
    probe = IIf(IsEmpty(sheet.Cells(bottom, column).Value2), 1, bottom)
    Do While filled < bottom
        If Application.WorksheetFunction.CountA(Strip(sheet, column, probe, bottom)) > 0 Then
            filled = probe
        Else
            bottom = probe - 1
        End If
        probe = (filled + bottom + 1) \ 2
    Loop
    LastFilled = filled
End Function

Private Function Strip(ByVal sheet As Worksheet, ByVal column As Long, ByVal top As Long, ByVal bottom As Long) As Range
    Set Strip = sheet.Cells(top, column).Resize(bottom - top + 1, 1)
End Function

' Says each run of dates as kind 1, and each run of one error by that error's number.
Private Sub SurveyCells(ByVal sheet As Worksheet, ByVal column As Long, ByVal top As Long, ByVal bottom As Long)
    Dim held As Variant, cell As Variant, row As Long, kind As Long, runKind As Long, runTop As Long
    If Not CanRead(Strip(sheet, column, top, bottom), held) Then
        If top < bottom Then
            SurveyCells sheet, column, top, (top + bottom) \ 2
            SurveyCells sheet, column, (top + bottom) \ 2 + 1, bottom
        End If
        Exit Sub
    End If
    If top = bottom Then held = Array(held)
    row = top
    For Each cell In held
        Select Case VarType(cell)
            Case vbDate: kind = 1
            Case vbError: kind = CLng(cell)
            Case Else: kind = 0
        End Select
        If kind <> runKind Then
            If runKind > 0 Then Say "run", column, runTop, row - 1, runKind
            runKind = kind
            runTop = row
        End If
        row = row + 1
    Next cell
    If runKind > 0 Then Say "run", column, runTop, bottom, runKind
End Sub

' Value overflows on a number that is too large for its date or currency format.
Private Function CanRead(ByVal part As Range, held As Variant) As Boolean
    On Error GoTo Failed
    held = part.Value
    CanRead = True
    Exit Function
Failed:
    If Err.Number <> 6 Then Err.Raise Err.Number, , Err.Description
End Function

Private Sub SurveyRows(ByVal sheet As Worksheet, ByVal bottom As Long)
    Dim shown As Range, part As Range, row As Long, top As Long
    If Not sheet.ProtectContents Then
        On Error Resume Next ' It fails where no row shows.
        Set shown = sheet.Range("1:" & bottom).SpecialCells(xlCellTypeVisible)
        On Error GoTo 0
    End If
    If Not shown Is Nothing Then
        For Each part In shown.Areas
            Say "visible", part.Row, part.Row + part.Rows.Count - 1
        Next part
        Exit Sub
    End If
    top = 1
    For row = 1 To bottom
        If sheet.Rows(row).Hidden Then
            If top < row Then Say "visible", top, row - 1
            top = row + 1
        End If
    Next row
    Say "visible", top, bottom
End Sub
