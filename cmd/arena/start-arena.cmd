@echo off
rem Double-click to start Arena and open its console, or to open that of the one that is running.
"%~dp0arena.exe" serve --open --workspace "%USERPROFILE%\Arena" %*
if errorlevel 1 pause
