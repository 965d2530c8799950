name: talaria
version: 0.1.0
description: Fast reads, searches and commands, slim tool lists, and memory without a size cap
kind: standalone
