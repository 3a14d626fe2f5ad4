"""The teacher's side of the pupils' page. It loads when the class is first invited."""
