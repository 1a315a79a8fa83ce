"""Who may see, change and pass a link: its owners, manage links, tokens and passwords."""
