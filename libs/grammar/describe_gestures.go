package grammar

import (
	"fmt"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func describeInteraction(in *corev1.Interact) string {
	target := describeTarget(in.GetTarget())
	switch kind := in.GetGesture().GetKind().(type) {
	case *corev1.Gesture_Click:
		switch {
		case in.GetTarget().GetDuty() != corev1.Duty_DUTY_UNSPECIFIED:
			return enumWord(in.GetTarget().GetDuty()) + " " + describeTarget(in.GetTarget().GetWithin())
		case kind.Click.GetNewTab():
			return "open in a new tab " + target
		case kind.Click.GetDouble():
			return "double-click " + target
		case kind.Click.GetRight():
			return "right-click " + target
		}
		return "click " + target
	case *corev1.Gesture_Fill:
		if in.GetGesture().GetAppend() {
			return fmt.Sprintf("append %q to %s", kind.Fill, target)
		}
		return fmt.Sprintf("fill %s with %q", target, kind.Fill)
	case *corev1.Gesture_Choose:
		if kind.Choose.GetRemove() {
			return "unchoose " + target
		}
		return "choose " + target
	case *corev1.Gesture_SetChecked:
		if kind.SetChecked {
			return "tick " + target
		}
		return "untick " + target
	case *corev1.Gesture_Press:
		if times := kind.Press.GetTimes(); times > 1 {
			return fmt.Sprintf("press %s %d times %s", kind.Press.GetKey(), times, target)
		}
		return fmt.Sprintf("press %s %s", kind.Press.GetKey(), target)
	case *corev1.Gesture_Scroll:
		return fmt.Sprintf("scroll %s %s", describeScroll(kind.Scroll), target)
	case *corev1.Gesture_Drag:
		return fmt.Sprintf("drag %s to %s", target, describeTarget(in.GetDestination()))
	case *corev1.Gesture_Upload:
		if target == "" {
			return fmt.Sprintf("upload %q", kind.Upload.GetFiles())
		}
		return fmt.Sprintf("upload %q to %s", kind.Upload.GetFiles(), target)
	case *corev1.Gesture_SetExpanded:
		if kind.SetExpanded {
			return "expand " + target
		}
		return "collapse " + target
	default:
		return "hover " + target
	}
}

func describeScroll(s *corev1.Scroll) string {
	switch direction := enumWord(s.GetDirection()); {
	case s.GetDirection() == corev1.Direction_DIRECTION_UNSPECIFIED:
		return "to"
	case s.GetToEnd():
		return direction + " fully"
	case s.GetPixels() > 0:
		return fmt.Sprintf("%s %dpx", direction, s.GetPixels())
	default:
		return direction
	}
}
