; The Windows installer, for one user and with no administrator. build.py defines the names in capitals.
Unicode true
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID ${COMPRESSOR}

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh

!define APP_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\shaketable"
!define SHORTCUT "$SMPROGRAMS\shaketable.lnk"

Name "shaketable"
BrandingText "shaketable ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\shaketable"

!define MUI_ICON "${BUNDLE}/shaketable.ico"
!define MUI_UNICON "${BUNDLE}/shaketable.ico"
!define MUI_WELCOMEPAGE_TEXT "shaketable shakes a model building, measures it, and compares it with a model. \
    It has a simulated table, so you can start with no hardware.$\r$\n$\r$\n\
    It is installed for you alone, and needs no administrator and no internet."
!define MUI_FINISHPAGE_TEXT "shaketable is in the Start menu. Your runs go to the shaketable folder under Documents."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open shaketable"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your runs, in the shaketable folder under Documents, are kept."

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. It may be moving a table, so only its user closes it.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "shaketable is open. Close it, then press Retry." /SD IDCANCEL IDCANCEL`
            Abort "shaketable is open. Nothing has been changed."
        ${EndIf}
    ${Loop}
!macroend

!macro EditPath action
    ExecWait '"$INSTDIR\pythonw.exe" -I "$INSTDIR\user_path.py" ${action} "$INSTDIR\command"'
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function OpenWindow
    ExecShell open "${SHORTCUT}"
FunctionEnd

Section
    !insertmacro WaitUntilClosed python.exe
    !insertmacro WaitUntilClosed pythonw.exe
    ; Modules of an earlier version would otherwise stay, and be imported.
    ${If} ${FileExists} "$INSTDIR\Uninstall shaketable.exe"
        !include "${REMOVAL_LIST}"
    ${EndIf}
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}/*"
    ; The program knows by this file that it was installed, and so keeps its runs under Documents.
    WriteUninstaller "$INSTDIR\Uninstall shaketable.exe"
    !insertmacro EditPath add
    DetailPrint "Compiling the solver for this computer"
    ExecWait '"$INSTDIR\pythonw.exe" -I -m shearframe.precompile'

    SetOutPath "$DOCUMENTS\shaketable"  ; the folder that the shortcut starts in
    CreateShortcut "${SHORTCUT}" "$INSTDIR\pythonw.exe" "-I -m shaketable" "$INSTDIR\shaketable.ico" 0

    WriteRegStr HKCU "${APP_ENTRY}" DisplayName "shaketable"
    WriteRegStr HKCU "${APP_ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APP_ENTRY}" DisplayIcon "$INSTDIR\shaketable.ico"
    WriteRegStr HKCU "${APP_ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${APP_ENTRY}" UninstallString '"$INSTDIR\Uninstall shaketable.exe"'
    WriteRegStr HKCU "${APP_ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall shaketable.exe" /S'
    WriteRegDWORD HKCU "${APP_ENTRY}" EstimatedSize ${SIZE_KB}
    WriteRegDWORD HKCU "${APP_ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${APP_ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed python.exe
    !insertmacro WaitUntilClosed pythonw.exe
    !insertmacro EditPath remove
    Delete "${SHORTCUT}"
    !include "${REMOVAL_LIST}"
    Delete "$INSTDIR\Uninstall shaketable.exe"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${APP_ENTRY}"
SectionEnd
