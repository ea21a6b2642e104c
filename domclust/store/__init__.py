"""The only code that knows the store's folders, catalog and locks."""
