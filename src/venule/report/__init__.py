"""The cohort's pages, and the files that show each photograph in them."""

from venule.report.assets import asset_paths, write_assets
from venule.report.page import write_report

__all__ = ["asset_paths", "write_assets", "write_report"]
