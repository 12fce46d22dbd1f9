@echo off
rem Installs AdaptShot Lab for this user, from this folder alone. Projects are left as they are.
setlocal
pushd "%~dp0"
set "TARGET=%LOCALAPPDATA%\AdaptShot"

py -@PYTHON@ -c "import sys; sys.exit(sys.maxsize < 2**32)" || goto no_python
py -@PYTHON@ -m venv --clear "%TARGET%" || goto failed
for %%W in (wheels\adaptshot_lab-*.whl) do set "WHEEL=%%W"
"%TARGET%\Scripts\python.exe" -m pip --isolated install --no-index --no-compile --find-links wheels "%WHEEL%[lab]" || goto failed
"%TARGET%\Scripts\python.exe" -m adaptshot demo || goto no_runtime
powershell -NoProfile -Command "Copy-Item 'Start AdaptShot.bat' ([Environment]::GetFolderPath('Desktop'))" || goto no_desktop
echo.
echo Installed. To begin, double-click "Start AdaptShot" on the desktop.
goto end

:no_python
echo This kit needs 64-bit Python @PYTHON@. Run its installer, then double-click Install again.
goto end
:no_runtime
echo AdaptShot Lab could not start. Run vc_redist.x64.exe, then double-click Install again.
goto end
:no_desktop
echo Installed. Copy "Start AdaptShot" from this folder to the desktop, and double-click it.
goto end
:failed
echo The installation failed. The lines above say why. Close AdaptShot Lab if it is open.
:end
pause
