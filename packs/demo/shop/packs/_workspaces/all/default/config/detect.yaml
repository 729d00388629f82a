prerequisites: [node]
