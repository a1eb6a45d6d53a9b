"""What people look at: each photograph's overlay, the cohort's pages, and notebook views."""

from venule.report.assets import asset_paths, write_assets
from venule.report.overlay import draw_overlay, write_overlay
from venule.report.page import write_report

__all__ = ["asset_paths", "draw_overlay", "write_assets", "write_overlay", "write_report"]
