name: lapsewatch
version: '1'
description: Makes a Kanban worker wait before its next model call while Lapsewatch has paused it.
