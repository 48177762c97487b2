Attribute VB_Name = "LiveInspecting"
' What sheetfit.addin.live.refreshing asks about a sheet, to see a user's work on it.
Option Explicit
Option Private Module

Public Sub ListFormulas(ByVal sheet As Worksheet)
    Dim found As Range, cell As Range
    For Each cell In sheet.UsedRange.Rows(1).Cells ' SpecialCells fails on a protected sheet.
        If cell.HasFormula Then Say "formula", cell.Row, cell.Column, cell.Formula
    Next cell
    On Error Resume Next
    Set found = sheet.UsedRange.SpecialCells(xlCellTypeFormulas)
    On Error GoTo 0
    If found Is Nothing Then Exit Sub
    For Each cell In found.Cells
        Say "formula", cell.Row, cell.Column, cell.Formula
    Next cell
End Sub

Public Sub InspectSheet(ByVal sheet As Worksheet)
    Dim charts As Long, notes As Long, i As Long
    charts = sheet.ChartObjects.Count
    notes = sheet.Comments.Count
    Say "held", "charts", charts
    Say "held", "comments", notes + ThreadCount(sheet)
    Say "held", "drawings", sheet.Shapes.Count > charts + notes ' Those are shapes too.
    Say "held", "links", sheet.Hyperlinks.Count
    Say "held", "tables", sheet.ListObjects.Count
    Say "held", "protection", sheet.ProtectContents
    Say "held", "rules", HasRules(sheet)
    Say "held", "filters", sheet.AutoFilterMode Or sheet.FilterMode
    Say "held", "pivots", sheet.PivotTables.Count
    Say "held", "sparklines", sheet.Cells.SparklineGroups.Count
    For i = 1 To charts
        SayTitles sheet.ChartObjects(i).Chart
        SaySeries sheet.ChartObjects(i).Chart
        SayDescriptions sheet.Shapes(i) ' If that is no chart, the sheet is kept anyway.
    Next i
End Sub

' Page setup may wait for the printer, and with none installed it fails. Headers then go unseen,
' but are not lost: ClearSheet leaves them.
Public Sub InspectHeaders(ByVal sheet As Worksheet)
    Dim texts As String
    On Error GoTo Failed
    With sheet.PageSetup
        texts = .LeftHeader & .CenterHeader & .RightHeader & .LeftFooter & .CenterFooter & .RightFooter
        If texts <> "" Or .DifferentFirstPageHeaderFooter Or .OddAndEvenPagesHeaderFooter Then Say "headers"
    End With
Failed:
End Sub

Private Sub SayDescriptions(ByVal drawn As Object)
    On Error Resume Next ' A user's own shape may have none.
    Say "description", drawn.AlternativeText
    Say "description", drawn.Title
End Sub

Private Sub SayTitles(ByVal drawn As Object)
    On Error Resume Next ' A user's own chart may have no axes.
    If drawn.HasTitle Then Say "title", drawn.ChartTitle.Text
    If drawn.Axes(1).HasTitle Then Say "title", drawn.Axes(1).AxisTitle.Text
    If drawn.Axes(2).HasTitle Then Say "title", drawn.Axes(2).AxisTitle.Text
End Sub

Private Sub SaySeries(ByVal drawn As Object)
    Dim series As Long, total As Long, i As Long
    On Error Resume Next ' Some kinds of chart have no trendlines.
    series = drawn.SeriesCollection.Count
    For i = 1 To series
        total = total + drawn.SeriesCollection(i).Trendlines.Count
    Next i
    Say "series", series + total
End Sub

Private Function ThreadCount(ByVal sheet As Object) As Long
    On Error Resume Next ' Excel 2016 has no threaded comments.
    ThreadCount = sheet.CommentsThreaded.Count
End Function

Private Function HasRules(ByVal sheet As Worksheet) As Boolean
    On Error Resume Next ' SpecialCells fails where it finds nothing.
    HasRules = sheet.Cells.FormatConditions.Count > 0
    If Not HasRules Then HasRules = Not sheet.Cells.SpecialCells(xlCellTypeAllValidation) Is Nothing
End Function
