"""Parts of shared jobs, tallies for the metrics, and an index for retention."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "job_parts",
        sa.Column(
            "job_id", sa.String(), sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("claimed", sa.Boolean(), nullable=False),
        sa.Column("arrays", sa.LargeBinary()),
    )
    op.create_index("ix_job_parts_claimed_job_id_rank", "job_parts", ["claimed", "job_id", "rank"])
    op.create_table(
        "job_tallies",
        sa.Column("kind", sa.String(), primary_key=True),
        sa.Column("status", sa.String(), primary_key=True),
        sa.Column("bucket", sa.Integer(), primary_key=True),
        sa.Column("jobs", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
    )
    op.create_index("ix_jobs_finished_at", "jobs", ["finished_at"])
    if op.get_bind().dialect.name == "postgresql":
        for table in ("series_blocks", "member_blocks"):  # measured values barely compress
            op.execute(f"ALTER TABLE {table} ALTER COLUMN arrays SET STORAGE EXTERNAL")
