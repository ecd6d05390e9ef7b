"""Running and fine-tuning transformers. Heavy libraries load only when a model is needed."""
