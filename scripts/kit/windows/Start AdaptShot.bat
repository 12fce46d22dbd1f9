@echo off
rem Double-click for the quickstart, or drop a folder of photos on this file for a workbench.
"%LOCALAPPDATA%\AdaptShot\Scripts\python.exe" -P -m adaptshot lab %* || pause
