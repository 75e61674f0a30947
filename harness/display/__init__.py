"""What a task builds its summary and its report section from."""
