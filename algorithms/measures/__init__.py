"""What each number is called and what it means: one wording for help, logs, tables and reports."""
