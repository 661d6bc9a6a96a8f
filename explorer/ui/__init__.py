"""What every page is made of: the component, controls, markup, glossary and header."""
