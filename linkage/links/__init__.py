"""From judged candidates and people's decisions to each row's verdict."""
