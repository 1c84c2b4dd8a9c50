"""Downloads from UniProt, PubMed and the Gene Ontology Consortium."""
