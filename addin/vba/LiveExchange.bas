Attribute VB_Name = "LiveExchange"
' Python's way into Excel's objects, the same on Windows and macOS. sheetfit.addin.live.link is
' the other end, and describes the text that passes.
Option Explicit
Option Private Module

Private Const LONGEST_PIECE As Long = 30000

Private pieceLength As Long
Private inbox As String
Private outbox As String
Private said() As String
Private saidCount As Long

' A piece starts with + if more follow, with . if it is the last, or is a ? that asks for more.
' The answer starts in the same way, or with ! and the reason for a failure.
' A row of = signs comes back as it is, and sets the length of the answers' pieces.
Public Function SheetfitExchange(ByVal piece As String) As String
    Dim commands As String
    If TypeName(Application.Caller) = "Range" Then Exit Function ' No cell may give orders.
    On Error GoTo Failed
    ' Esc would offer to end the macro, which forgets the settings that ResumeExcel puts back.
    Application.EnableCancelKey = xlDisabled
    If pieceLength = 0 Then pieceLength = LONGEST_PIECE
    If Left$(piece, 1) = "=" Then
        pieceLength = Len(piece) - 1
        SheetfitExchange = piece
        Exit Function
    End If
    If piece <> "?" Then
        outbox = ""
        inbox = inbox & Mid$(piece, 2)
    End If
    If Left$(piece, 1) = "." Then
        commands = inbox
        inbox = ""
        outbox = Obeyed(commands)
    End If
    SheetfitExchange = IIf(Len(outbox) > pieceLength, "+", ".") & Left$(outbox, pieceLength)
    outbox = Mid$(outbox, pieceLength + 1)
    Exit Function
Failed:
    SheetfitExchange = "!" & Escaped(Err.Description)
End Function

Private Function Obeyed(ByVal commands As String) As String
    Dim record As Variant, f As Variant, book As Workbook, sheet As Worksheet
    ReDim said(0 To 15)
    saidCount = 0
    For Each record In Split(commands, ";")
        f = FieldsOf(record)
        Select Case f(0)
            Case "book": Set book = Workbooks(f(1))
            Case "sheet": Set sheet = book.Worksheets(f(1))
            Case "describe": DescribeBook book
            Case "survey": SurveySheet sheet, Val(f(1))
            Case "formulas": ListFormulas sheet
            Case "inspect": InspectSheet sheet
            Case "headers": InspectHeaders sheet
            Case "clear": ClearSheet sheet
            Case "pause": PauseExcel
            Case "resume": ResumeExcel
            Case "add": AddReportSheet book, f(1)
            Case "remove": RemoveSheet book, f(1)
            Case "show": ShowSheet sheet
            Case "set": SetOnRange sheet.Range(f(1)), f(2), f(3)
            Case "finish": FinishSheet sheet, f(1) = "1", f(2)
            Case "chart": AddChart sheet, f
            Case "series": AddSeries sheet, f
            Case "axis": SetAxis f
            Case "captions": SetCaptions f
            Case Else: ObeyRibbon f, book
        End Select
    Next record
    If saidCount = 0 Then Exit Function
    ReDim Preserve said(0 To saidCount - 1)
    Obeyed = Join(said, ";")
End Function

' Adds a record to the answer.
Public Sub Say(ParamArray fields() As Variant)
    Dim i As Long, record As String
    For i = 0 To UBound(fields)
        If VarType(fields(i)) = vbString Then
            record = record & "|" & Escaped(fields(i))
        Else
            record = record & "|" & Abs(CLng(fields(i))) ' True is 1 in every language.
        End If
    Next i
    If saidCount > UBound(said) Then ReDim Preserve said(0 To 2 * saidCount)
    said(saidCount) = Mid$(record, 2)
    saidCount = saidCount + 1
End Sub

Public Function FieldsOf(ByVal record As String) As Variant
    Dim fields() As String, parts() As String, i As Long, j As Long
    fields = Split(record, "|")
    For i = 0 To UBound(fields)
        If InStr(fields(i), "~") > 0 Then
            parts = Split(fields(i), "~")
            For j = 1 To UBound(parts)
                parts(j) = ChrW$(CLng("&H" & Left$(parts(j), 4)) And &HFFFF&) & Mid$(parts(j), 5)
            Next j
            fields(i) = Join(parts, "")
        End If
    Next i
    FieldsOf = fields
End Function

Public Function Escaped(ByVal plain As String) As String
    Dim parts() As String, i As Long, code As Long
    If Not plain Like "*[! -:<-{}]*" Then
        Escaped = plain
        Exit Function
    End If
    ReDim parts(1 To Len(plain))
    For i = 1 To Len(plain)
        parts(i) = Mid$(plain, i, 1)
        If parts(i) Like "[! -:<-{}]" Then
            code = CLng(AscW(parts(i))) And &HFFFF&
            parts(i) = "~" & Right$("000" & Hex$(code), 4)
        End If
    Next i
    Escaped = Join(parts, "")
End Function
