"""From records to styled text. Recorded text is never parsed as markup."""
