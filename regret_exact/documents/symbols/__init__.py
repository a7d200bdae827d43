"""What a symbol is and what it stands for. Every judge reads symbols through here."""
